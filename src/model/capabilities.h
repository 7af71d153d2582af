// What can be done with a table. It follows from the description alone, so the analyzer can ask.
// table/table_format.h has the code that does these things.

#pragma once

#include "model/table.h"

namespace skep {

struct Capabilities {
  // Old and new versions of its rows lie side by side, and a snapshot says which files count. So no
  // file can be read, counted, moved or replaced by itself.
  bool keeps_versions = false;
  // The metastore numbers its writes. A reader takes a snapshot, and holds up no writer.
  bool has_snapshots = false;
  bool accepts_writes = true;
  // UPDATE, DELETE and MERGE work.
  bool changes_rows = false;
  // Its files give each row a ROW__ID, so rows from elsewhere must be rewritten to join them.
  bool has_row_ids = false;
  // Its small files are merged by compaction, and not by CONCATENATE.
  bool is_compacted = false;
  // No setting lets its columns, file format or buckets be redefined over the files that it has.
  bool has_fixed_layout = false;
  // Its columns, partitions, files and history are in metadata files, to which the catalog only
  // points. It has to be opened, which gives it a version.
  bool has_own_metadata = false;

  bool operator==(const Capabilities&) const = default;
};

Capabilities CapabilitiesOf(const Table& table);

}  // namespace skep
