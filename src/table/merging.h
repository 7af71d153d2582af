// Merging the files of one partition into staged files, one for each bucket.
#pragma once

#include <vector>

#include "table/acid_files.h"
#include "table/file_series.h"
#include "table/publication.h"

namespace skep {

// Merges files without row ids, all of one bucket or of none. It keeps every value: text is merged
// line by line and never parsed, and a file that is sorted, or that holds values which the columns
// do not show, is carried over as it is.
std::vector<StagedFile> MergePlainFiles(TableContext& context, Publication& publication,
                                        const Table& table, const Partition& partition,
                                        const FilePlace& place, int bucket, const Listing& files);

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
