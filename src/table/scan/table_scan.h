// Reading a table's splits as rows of the table: partition values filled in, and the columns of
// older partitions converted to the table's types.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "format/scan_losses.h"
#include "table/file_split.h"
#include "table/scan/split_files.h"

namespace skep {

// Safe to share between threads.
class TableScan {
 public:
  // `columns` and the predicate's columns index ScanColumns(table). The predicate only saves work:
  // rows that fail it may still be returned. The last two are as in ReadOptions.
  TableScan(TableContext& context, const Table& table, std::vector<std::size_t> columns,
            Predicate predicate, duckdb::ClientContext* duckdb,
            std::map<std::size_t, Type> used_fields = {});
  ~TableScan();

  bool WantsRowIds() const;
  // Cuts splits into smaller ones, as far as their formats allow.
  std::vector<FileSplit> Divide(std::vector<FileSplit> files);
  // Before any is opened: says that these all will be, in about this order. Not thread-safe.
  void Expect(std::span<const FileSplit> splits);
  // Takes that back, for those that are not open yet.
  void StopExpecting() { files_.Stop(); }
  // The reader fills a vector for each of the scan's columns.
  std::unique_ptr<FileReader> Open(const FileSplit& split);
  // Adds the formats' warnings to the statement's, once the readers are gone.
  void Report();

 private:
  struct Layout;
  class Reader;

  const Layout& LayoutOf(const Partition& partition);

  TableContext& context_;
  const Table& table_;
  const std::vector<Field> fields_;
  const std::vector<std::size_t> columns_;
  const Predicate predicate_;
  const std::map<std::size_t, Type> used_fields_;
  duckdb::ClientContext* duckdb_;
  SplitFiles files_;
  ScanLosses losses_;  // Of the casts from partitions' types.
  std::mutex mutex_;
  std::map<std::shared_ptr<const Storage>, std::unique_ptr<Layout>> layouts_;
};

}  // namespace skep
