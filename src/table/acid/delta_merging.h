// Merging a partition's bases and deltas into staged files, one for each bucket.
#pragma once

#include <vector>

#include "table/acid/acid_files.h"
#include "table/commit/publication.h"

namespace skep {

// The rows of `files` that their views leave. Throws if that would lose values. Rows of a full ACID
// table keep their ids, and a bucket that is left with none still gets a file.
std::vector<StagedFile> MergeRows(TableContext& context, Publication& publication,
                                  const Table& table, const Partition& partition,
                                  const FilePlace& place, const std::vector<AcidFile>& files);

// The deletes that the view's snapshot sees.
std::vector<StagedFile> MergeDeletes(TableContext& context, Publication& publication,
                                     const Table& table, const FilePlace& place,
                                     const AcidView& view);

}  // namespace skep
