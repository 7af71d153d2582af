#include "table/iceberg/rewrite.h"

#include <numeric>

#include "base/transformed.h"
#include "settings/resources.h"
#include "table/iceberg/file_scan.h"
#include "table/scan/listing.h"
#include "table/write/file_merging.h"

namespace skep::iceberg {

Listing ListingOf(const Version& version, std::span<const FileToRewrite> files) {
  return Transformed(files, [&](const FileToRewrite& one) {
    return FileInfo{version.paths.Resolve(one.task->file.path), one.task->file.size};
  });
}

void CopyLiveRows(TableContext& context, const Version& version,
                  std::span<const FileToRewrite> files, RowSink& sink) {
  const Listing listing = ListingOf(version, files);
  const std::size_t threads = ThreadCount(context.settings);
  const std::int64_t share = ChooseSplitSize(Measure(listing).bytes, threads);
  // A thread takes a range of a large file, or a run of small ones, whose rows then keep their
  // order.
  std::vector<std::vector<std::pair<std::size_t, ByteRange>>> runs;
  std::int64_t room = 0;
  for (std::size_t i = 0; i < files.size(); ++i) {
    for (std::int64_t offset = 0; offset < listing[i].size; offset += share) {
      if (room <= 0) {
        runs.emplace_back();
        room = share;
      }
      room -= runs.back()
                  .emplace_back(i, ByteRange{offset, std::min(share, listing[i].size - offset)})
                  .second.length;
    }
  }
  FileScan::Options options;
  options.read.projection.resize(version.schema->columns.size());
  std::iota(options.read.projection.begin(), options.read.projection.end(), 0);
  FileScan scan(context, version, std::move(options));
  const std::vector<Type> types = FieldTypes(version.schema->columns);
  ParallelFor(runs.size(), threads, [&](std::size_t run) {
    const std::unique_ptr<RowSink::LocalSink> local = sink.NewLocalSink();
    for (const auto& [i, range] : runs[run]) {
      const auto reader =
          scan.Open(*files[i].task, context.fs.Open(listing[i].path), range, files[i].more_deletes);
      ForEachBatch(context, *reader, types, [&](const Batch& batch) { local->Write(batch); });
    }
    local->Flush();
  });
  Warnings losses;
  scan.Report(losses);
  if (const std::vector<std::string> lost = losses.Take(); !lost.empty()) {
    throw Error(ErrorCode::kInvalid,
                "rewriting the files of " + version.table + " would lose values", lost[0]);
  }
}

}  // namespace skep::iceberg
