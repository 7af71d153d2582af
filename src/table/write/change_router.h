// Sorts the rows of an UPDATE, DELETE or MERGE into new rows, and old ones that are to go.
#pragma once

#include <map>
#include <mutex>
#include <string>

#include "model/table.h"
#include "table/context.h"
#include "table/row_sink.h"
#include "table/write/changed_rows.h"

namespace skep {

// Batches are as model/row_change.h describes. New rows are passed on as they come.
class ChangeRouter final : public RowSink {
 public:
  // `inserts` must outlive it.
  ChangeRouter(const TableContext& context, TableName table, RowSink& inserts)
      : context_(context), table_(std::move(table)), inserts_(inserts) {}

  std::unique_ptr<LocalSink> NewLocalSink() override;
  // By the name of their partition, once every local sink has been flushed.
  std::map<std::string, ChangedRows> TakeChanged() { return std::move(changed_); }

 private:
  class LocalChanges;

  const TableContext& context_;
  const TableName table_;
  RowSink& inserts_;
  std::mutex mutex_;
  std::map<std::string, ChangedRows> changed_;
};

}  // namespace skep
