#include "table/scan/file_pruning.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/transformed.h"
#include "format/vectors.h"
#include "fs/paths.h"
#include "fs/trees.h"
#include "layout/buckets.h"
#include "layout/file_names.h"
#include "layout/storage_formats.h"
#include "settings/resources.h"
#include "table/file_formats.h"
#include "table/scan/table_scan.h"

namespace skep {
namespace {

using Files = std::span<const FileSplit>;

std::optional<int> BucketOf(const FileSplit& file) {
  return BucketOfFile(BaseName(file.path));
}

bool AreAsSkepLeftThem(Files files) {
  const std::optional<Statistics>& recorded = files[0].partition->statistics;
  std::int64_t bytes = 0;
  for (const FileSplit& file : files) {
    bytes += file.file_size;
  }
  return recorded && recorded->rows && recorded->bytes == bytes;
}

// Hive itself can bucket a table by the wrong version of its hash, and one batch shows that.
bool FirstRowsFit(TableContext& context, const Table& table, const FileSplit& file,
                  duckdb::ClientContext* duckdb) {
  const std::vector<std::size_t> columns = ReliableBucketColumns(table, *file.partition);
  std::vector<Type> types =
      Transformed(columns, [&](std::size_t column) { return table.storage.columns[column].type; });
  TableScan scan(context, table, columns, {}, duckdb);
  const std::unique_ptr<FileReader> reader = scan.Open(file);
  duckdb::DataChunk chunk;
  InitializeChunk(chunk, types);
  if (!reader->Next(chunk)) {
    return true;
  }
  std::vector<std::int32_t> hashes(chunk.size());
  HashRows(ViewChunk(chunk, types).columns, HashVersionOf(table), hashes);
  const int count = file.partition->storage->bucketing.count;
  const int bucket = BucketOf(file).value();
  return std::ranges::all_of(
      hashes, [&](std::int32_t hash) { return skep::BucketOf(hash, count) == bucket; });
}

struct Verdict {
  std::vector<FileSplit> kept;
  std::string misplaced;  // A file that is not bucketed as declared.
};

Verdict PrunePartition(TableContext& context, const Table& table, const BucketFilter& filter,
                       Files files, duckdb::ClientContext* duckdb) {
  const auto keep_all = [&](std::string misplaced) {
    return Verdict{{files.begin(), files.end()}, std::move(misplaced)};
  };
  const std::vector<bool> selected = SelectBuckets(table, *files[0].partition, filter);
  if (std::ranges::count(selected, false) == 0) {
    return keep_all("");
  }
  Verdict verdict;
  const FileSplit* witness = nullptr;  // For choice, a file that will be read anyway.
  for (const FileSplit& file : files) {
    const std::optional<int> bucket = BucketOf(file);
    if (bucket && *bucket >= std::ssize(selected)) {
      return keep_all(file.path);
    }
    if (!bucket || selected[*bucket]) {
      verdict.kept.push_back(file);
    }
    if (bucket && (witness == nullptr || selected[*bucket])) {
      witness = &file;
    }
  }
  if (verdict.kept.size() < files.size() && !AreAsSkepLeftThem(files) &&
      !FirstRowsFit(context, table, *witness, duckdb)) {
    return keep_all(witness->path);
  }
  return verdict;
}

}  // namespace

void RestrictBuckets(BucketFilter& filter, const Predicate& predicate) {
  if (predicate.op == Predicate::Op::kIn) {
    filter.Restrict(predicate.column, predicate.values);
  } else if (predicate.op == Predicate::Op::kAnd) {
    for (const Predicate& child : predicate.children) {
      RestrictBuckets(filter, child);
    }
  }
}

std::vector<FileSplit> PruneBuckets(TableContext& context, const Table& table,
                                    const BucketFilter& filter, std::vector<FileSplit> files,
                                    duckdb::ClientContext* duckdb) {
  const auto is_bucketed = [](const FileSplit& file) {
    return file.partition->storage->bucketing.count > 0;
  };
  if ((filter.values.empty() && !filter.sample) || std::ranges::none_of(files, is_bucketed)) {
    return files;
  }
  std::vector<Files> partitions;
  for (auto first = files.begin(); first != files.end();) {
    const auto end = std::find_if(first, files.end(), [&](const FileSplit& file) {
      return file.partition != first->partition;
    });
    partitions.emplace_back(first, end);
    first = end;
  }
  std::vector<Verdict> verdicts(partitions.size());
  const std::size_t threads = IoThreads(files[0].path, ThreadCount(context.settings));
  ParallelFor(partitions.size(), threads, [&](std::size_t i) {
    context.cancellation.ThrowIfRequested();
    verdicts[i] = PrunePartition(context, table, filter, partitions[i], duckdb);
  });

  std::vector<FileSplit> kept;
  bool warned = false;
  for (Verdict& verdict : verdicts) {
    std::ranges::move(verdict.kept, std::back_inserter(kept));
    if (!verdict.misplaced.empty() && !std::exchange(warned, true)) {
      context.warnings.Add(
          fmt::format("{} is not bucketed as {} declares, so every file beside it was read. "
                      "`skep doctor {} --verify` says how to mend that.",
                      verdict.misplaced, table.name.ToString(), table.name.ToString()));
    }
  }
  return kept;
}

std::vector<FileSplit> FirstBytes(const TableContext& context, const Table& table,
                                  std::vector<FileSplit> files, std::int64_t bytes,
                                  duckdb::ClientContext* duckdb) {
  // A columnar file's first stripe or row group starts after a few bytes of magic.
  constexpr std::int64_t kPastMagic = 5;
  std::size_t count = 0;
  for (; count < files.size() && bytes > 0; ++count) {
    FileSplit& file = files[count];
    if (bytes < file.range.length) {
      const Storage& storage = *file.partition->storage;
      const auto format =
          DriverFor(table, storage)
              .StartScan({.schema = SchemaFor(table, storage, context.settings), .duckdb = duckdb});
      if (format->IsSplittable(file.path)) {
        const bool text = TraitsOf(storage).has_lines;
        file.range.length = text ? bytes : std::max(bytes, kPastMagic);
      }
    }
    bytes -= file.range.length;
  }
  files.resize(count);
  return files;
}

}  // namespace skep
