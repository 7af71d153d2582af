#include "inspect/verification.h"

#include <fmt/format.h>

#include "base/strings.h"
#include "layout/acid_names.h"
#include "settings/resources.h"
#include "skep/error.h"
#include "table/file_formats.h"

namespace skep {

std::vector<FileToVerify> FilesToVerify(const Census& census) {
  std::vector<FileToVerify> files;
  for (const PartitionCensus& one : census.partitions) {
    for (const FileInfo& file : one.files) {
      // A streaming writer's side file holds lengths, and no rows.
      if (!file.path.ends_with(acid::kFlushLengthSuffix)) {
        files.push_back({&DriverFor(census.table, *one.partition.storage), file.path});
      }
    }
  }
  return files;
}

bool VerifyTable(TableContext& context, const Table& table, const std::vector<FileToVerify>& files,
                 const AskTable& ask, TableReport& report) {
  struct Result {
    bool has_checksums = true;
    std::string damage;
  };
  std::vector<Result> results(files.size());
  ParallelFor(files.size(), ThreadCount(context.settings), [&](std::size_t i) {
    context.cancellation.ThrowIfRequested();
    try {
      results[i].has_checksums = files[i].format->Verify(*context.fs.Open(files[i].path));
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kCorruptFile && error.code() != ErrorCode::kUnsupported) {
        throw;
      }
      results[i].damage = error.what();
    }
  });
  bool is_sound = true;
  std::vector<std::string>& unchecked = report.files_without_checksums.emplace();
  for (std::size_t i = 0; i < files.size(); ++i) {
    if (!results[i].damage.empty()) {
      is_sound = false;
      report.findings.push_back(Unreadable(results[i].damage));
    } else if (!results[i].has_checksums) {
      unchecked.push_back(files[i].path);
    }
  }
  // Decoding every value also checks the page CRCs of other writers' Parquet.
  if (is_sound && !unchecked.empty()) {
    std::string list = "count(*)";
    for (const Field& column : table.storage.columns) {
      list += fmt::format(", count({})", QuoteName(column.name));
    }
    ask(fmt::format("SELECT {} FROM {}", list, QuotedName(table)));
  }
  return is_sound;
}

}  // namespace skep
