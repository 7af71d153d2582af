// Opens the files of splits, and fetches the remote ones ahead, with their deletes.
#pragma once

#include <set>

#include "fs/read_ahead.h"
#include "table/file_split.h"

namespace skep {

// Only Open is safe to call from several threads.
class SplitFiles final : public ReadAhead {
 public:
  // As FormatScan::PlanReads. It may be called until Stop, or the destructor, returns.
  using SplitPlanner = std::function<std::vector<ReadStep>(
      const FileSplit&, std::unique_ptr<InputFile>, const FetchNow&)>;

  explicit SplitFiles(TableContext& context)
      : ReadAhead(context.fs, context.settings, context.cancellation, *context.bytes_held_ahead) {}

  // Each of them will be opened, in about this order.
  void ExpectSplits(std::span<const FileSplit> splits, const SplitPlanner& planner);
  std::unique_ptr<InputFile> OpenSplit(const FileSplit& split) {
    return Open(split.path, split.range.offset);
  }

 private:
  std::set<const Listing*> expected_deletes_;
};

}  // namespace skep
