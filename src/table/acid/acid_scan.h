// Merge on read: the rows of a full ACID table's files, less those that were deleted.
//
// No files are merged row by row. Each split is read as any ORC file is, with its predicate, and
// its rows are tested against a bitmap of the partition's deletes. Row ids are read only when there
// is a delete in the split's range, and not even then if the statistics give them away.
#pragma once

#include <list>
#include <map>
#include <memory>
#include <mutex>

#include "table/acid/deletes.h"
#include "table/file_split.h"

namespace skep {

// Safe to share between threads.
class AcidScan final : public FilteredScan {
 public:
  AcidScan(TableContext& context, ReadAhead& files, ReadOptions options, bool with_ids)
      : context_(context), files_(files), options_(std::move(options)), with_ids_(with_ids) {}

  std::unique_ptr<FileReader> Open(const FileSplit& split,
                                   std::unique_ptr<InputFile> whole) override;
  std::vector<ReadStep> PlanReads(const FileSplit& split, std::unique_ptr<InputFile> whole,
                                  const FetchNow& fetch) override;
  void Report(Warnings& warnings) const override;

  // Whether the split's stripes hold only inserts that the snapshot sees and has not deleted.
  bool KeepsEveryEvent(const FileSplit& split, InputFile& whole);

  // The positions of the rows that are deleted, or that the snapshot does not see, in a split that
  // is a whole file.
  std::vector<std::int64_t> FindUnseenRows(const FileSplit& split,
                                           std::unique_ptr<InputFile> whole);

 private:
  class Reader;

  struct CachedDeletes {
    std::shared_ptr<const AcidView> view;
    std::mutex mutex;
    bool loaded = false;
    std::shared_ptr<const DeleteSet> all;  // Null if they are too many to hold at once.
  };

  std::shared_ptr<const DeleteSet> DeletesFor(const std::shared_ptr<const AcidView>& view,
                                              const RowIdRange& range);
  FormatScan& ScanFor(bool events, const std::vector<std::size_t>& extra, bool row_numbers);

  TableContext& context_;
  ReadAhead& files_;
  const ReadOptions options_;
  const bool with_ids_;
  std::mutex mutex_;
  std::list<std::shared_ptr<CachedDeletes>> recent_;  // Splits come a partition at a time.
  std::map<std::tuple<bool, std::vector<std::size_t>, bool>, std::unique_ptr<FormatScan>> scans_;
};

}  // namespace skep
