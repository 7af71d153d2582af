#include "table/scan/split_files.h"

#include "fs/paths.h"

namespace skep {

void SplitFiles::ExpectSplits(std::span<const FileSplit> splits, const SplitPlanner& planner) {
  for (const FileSplit& split : splits) {
    if (!IsRemote(split.path)) {
      continue;
    }
    Expect({split.path, split.file_size}, split.range.offset, std::bind_front(planner, split));
    if (split.filter && expected_deletes_.insert(&split.filter->DeleteFiles()).second) {
      for (const FileInfo& file : split.filter->DeleteFiles()) {
        ExpectWhole(file);
      }
    }
  }
}

}  // namespace skep
