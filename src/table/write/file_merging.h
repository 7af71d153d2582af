// Merging a partition's files into fewer staged ones, without the engine.

#pragma once

#include <functional>
#include <vector>

#include "format/format.h"
#include "table/commit/publication.h"

namespace skep {

// Merges files without row ids, all of one bucket or of none. It keeps every value: text is merged
// line by line and never parsed, and a file that is sorted, or that holds values which the columns
// do not show, is carried over as it is.
std::vector<StagedFile> MergeFiles(TableContext& context, Publication& publication,
                                   const Table& table, const Partition& partition,
                                   const FilePlace& place, int bucket, const Listing& files);

ReadOptions ReadEverything(const FileSchema& schema);
void ForEachBatch(TableContext& context, FileReader& reader, const std::vector<Type>& types,
                  const std::function<void(Batch)>& use);

}  // namespace skep
