// What a table's format needs, to read an earlier version of it.
#pragma once

#include "fs/file_system.h"
#include "layout/write_ids.h"
#include "model/table.h"

namespace skep {

struct PastFiles : TablePast {
  // In place of a listing of the partition's directory: its data files, bases and deltas, each with
  // the path that it has now. Throws unless they are all still there. Safe to call from any thread.
  virtual Listing EntriesOf(const Partition& partition) const = 0;
  // The same, with the paths that they had then.
  virtual Listing FormerEntriesOf(const Partition& partition) const = 0;

  acid::Snapshot snapshot;
};

// Null if the table is described as it now is.
inline const PastFiles* PastOf(const Table& table) {
  return dynamic_cast<const PastFiles*>(table.past.get());
}

}  // namespace skep
