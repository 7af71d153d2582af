#include "table/write/table_write.h"

#include <algorithm>
#include <iterator>

#include <fmt/format.h>

#include "base/transformed.h"

namespace skep {
namespace {

// "month=6" and "month=06" have one key, but each needs the deletes of its own rows.
void AddToDirectory(std::vector<WrittenPartition>& earlier, WrittenPartition written) {
  const auto same = std::ranges::find_if(earlier, [&](const WrittenPartition& one) {
    return one.partition.name == written.partition.name &&
           one.version_directory == written.version_directory;
  });
  if (same == earlier.end()) {
    earlier.push_back(std::move(written));
  } else {
    std::ranges::move(written.files, std::back_inserter(same->files));
  }
}

}  // namespace

std::unique_ptr<StagingSink> TableWrite::NewChangeSink(
    const WriteSpec& /*spec*/, const std::optional<std::set<std::string>>& /*assigned*/) {
  throw Error(ErrorCode::kInternal, table_.name.ToString() + " cannot change its rows");
}

void TableWrite::Add(WrittenPartition written) {
  std::vector<WrittenPartition>& earlier = WrittenTo(written.partition);
  if (!earlier.empty() && (written.overwrite || earlier[0].overwrite)) {
    throw Error(ErrorCode::kInvalid,
                fmt::format("the statement both overwrites and writes again {}",
                            Lock{{}, table_.name, written.partition.name}.Describe()),
                "Combine the two queries with UNION ALL.");
  }
  if (!earlier.empty() && !written.deletes && !earlier[0].deletes) {
    written.partition = earlier[0].partition;  // It may have been spelled in another way.
  }
  AddToDirectory(earlier, std::move(written));
}

void TableWrite::AddFromTask(WrittenPartition written) {
  std::vector<WrittenPartition>& earlier = WrittenTo(written.partition);
  if (earlier.empty()) {
    // The job's own part has no files, and does the overwriting.
    earlier.push_back({.partition = written.partition,
                       .overwrite = written.overwrite,
                       .version_directory = VersionDirectory(written.overwrite)});
  }
  if (!written.files.empty()) {
    written.partition = earlier[0].partition;
    written.overwrite = false;
    AddToDirectory(earlier, std::move(written));
  }
}

void TableWrite::Replace(const Partition& partition, const Listing& files) {
  std::set<std::string>& replaced = WrittenTo(partition).at(0).replaced;
  for (const FileInfo& file : files) {
    replaced.insert(file.path);
  }
}

std::vector<WrittenPartition> TableWrite::Written() const {
  std::vector<WrittenPartition> all;
  for (const auto& [key, written] : written_) {
    std::ranges::copy(written, std::back_inserter(all));
  }
  return all;
}

std::vector<std::string> TableWrite::PartitionNames() const {
  return Transformed(written_, [](const auto& entry) { return entry.second[0].partition.name; });
}

std::vector<WrittenPartition>& TableWrite::WrittenTo(const Partition& partition) {
  return written_[PartitionKey(table_.partition_columns, partition.name)];
}

std::int64_t CountRows(const WrittenPartition& written) {
  std::int64_t rows = 0;
  for (const StagedFile& file : written.files) {
    rows += file.rows.value_or(0);
  }
  return rows;
}

}  // namespace skep
