// How a table keeps its rows in files: as plain files, or as an insert-only or a full ACID table.
//
// Statements reach a table's files through this interface, and learn what it allows from
// model/capabilities.h. Each format has a folder under table/, and a line in kinds/kinds.cc.

#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "table/file_split.h"

namespace skep {

class Publication;
class TableWrite;

// Stateless. Throughout, `table` is one of this format.
class TableFormat {
 public:
  virtual ~TableFormat() = default;

  // For messages. It completes "the table is ...".
  virtual std::string_view Describe() const = 0;

  // Locks

  // What a query holds on the table, or on the partitions that it reads.
  virtual LockMode ReadLockMode() const = 0;
  // Throws, with the remedy, if the table is read-only.
  virtual void CheckWritable(const Table& /*table*/) const {}

  // Reading

  // Lists each partition once, and returns a split for each whole file that the statement's
  // snapshot reads. None is empty. `row_ids` says whether the scan will ask for ROW__ID.
  virtual std::vector<FileSplit> ListFiles(TableContext& context, const Table& table,
                                           SharedPartitions partitions, bool row_ids) const = 0;
  // Of the same files. The rows are known only where the metastore's count still holds.
  virtual Statistics Measure(TableContext& context, const Table& table,
                             SharedPartitions partitions) const = 0;
  // These two carry the filters of ListFiles' splits to another process, as bytes.
  virtual std::string StoreFilters(std::span<const FileSplit> splits) const = 0;
  virtual void LoadFilters(std::string_view bytes, std::span<FileSplit> splits) const = 0;

  // Writing

  // Starts all that one statement writes to the table. A table with no id is created by its commit.
  virtual std::unique_ptr<TableWrite> BeginWrite(TableContext& context, Publication& publication,
                                                 const Table& table) const = 0;
  // Plans to delete the partitions' files at once. They must be locked exclusively.
  virtual void PlanTruncate(TableContext& context, Publication& publication, const Table& table,
                            std::vector<Partition> partitions) const = 0;

  // Maintenance

  // Throws if the table cannot be redefined as `edited`.
  virtual void CheckRedefinition(const Table& /*table*/, const Table& /*edited*/) const {}
  // Plans what the files need, if `before` was of another format than `table` now is.
  virtual void PlanConversion(TableContext& /*context*/, Publication& /*publication*/,
                              const Table& /*before*/, const Table& /*table*/) const {}
};

}  // namespace skep
