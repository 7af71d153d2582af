// Reading splits that share a file format and a schema, each through its row filter if it has one.

#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "table/file_split.h"

namespace skep {

// Safe to share between threads.
class SplitScan {
 public:
  // `files` and `with_ids` are as for RowFilter::StartScan, and serve only splits with a filter.
  SplitScan(TableContext& context, ReadAhead& files, const FormatDriver& format,
            ReadOptions options, bool with_ids)
      : context_(context),
        files_(files),
        options_(std::move(options)),
        with_ids_(with_ids),
        unfiltered_(format.StartScan(options_)) {}

  bool IsSplittable(const std::string& path) const { return unfiltered_->IsSplittable(path); }
  std::unique_ptr<FileReader> Open(const FileSplit& split, std::unique_ptr<InputFile> file);
  std::vector<ReadStep> PlanReads(const FileSplit& split, std::unique_ptr<InputFile> file,
                                  const FetchNow& fetch);
  // Adds the file format's warnings to the statement's, once the readers are gone.
  void Report() const;

 private:
  FilteredScan& Filtered(const RowFilter& filter);

  TableContext& context_;
  ReadAhead& files_;
  const ReadOptions options_;
  const bool with_ids_;
  const std::unique_ptr<FormatScan> unfiltered_;
  std::mutex mutex_;
  std::unique_ptr<FilteredScan> filtered_;
};

// The file as if it ended at `size`.
std::unique_ptr<InputFile> CutTo(std::unique_ptr<InputFile> file, std::int64_t size);
// The same, of a file that must outlive it.
std::unique_ptr<InputFile> CutTo(InputFile& file, std::int64_t size);

// The columns that a split's file says it has.
std::vector<Field> StoredColumns(const TableContext& context, const FormatDriver& format,
                                 const FileSplit& split);

}  // namespace skep
