// Taking away the rows that an UPDATE, DELETE or MERGE has matched.
#pragma once

#include <string>
#include <vector>

#include "table/iceberg/data_sink.h"
#include "table/write/changed_rows.h"

namespace skep::iceberg {

struct RowRemoval {
  std::vector<FileTask> touched;  // The files that had such rows.
  std::set<std::string> dropped;  // The paths of those that go altogether.
  std::vector<DataFile> delete_files;
};

// Writes position deletes, or with `copies_on_write`, gives the files' other rows to `sink`. A file
// that loses all its rows needs neither.
RowRemoval RemoveRows(TableContext& context, Publication& publication, const Version& version,
                      const ChangedRows& rows, bool copies_on_write, DataSink& sink);

}  // namespace skep::iceberg
