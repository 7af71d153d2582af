// Copying the live rows of data files to a sink, for compaction and for copy-on-write.
#pragma once

#include <memory>
#include <span>

#include "table/iceberg/delete_cache.h"
#include "table/row_sink.h"

namespace skep::iceberg {

struct FileToRewrite {
  const FileTask* task;
  std::shared_ptr<const Positions> more_deletes;  // May be null.
};

// The rows have the schema's types.
void CopyLiveRows(TableContext& context, const Version& version,
                  std::span<const FileToRewrite> files, RowSink& sink);

Listing ListingOf(const Version& version, std::span<const FileToRewrite> files);

}  // namespace skep::iceberg
