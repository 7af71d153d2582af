// The sink of UPDATE, DELETE and MERGE: delete events for old rows, and a RoutingWriter for new
// ones.
#pragma once

#include <optional>

#include "table/acid/acid_writers.h"
#include "table/write/change_router.h"
#include "table/write/table_write.h"

namespace skep {

// Batches are as model/row_change.h describes. New rows are written as they come, and the deletes
// at the end.
class RowChangeSink final : public StagingSink {
 public:
  // `inserts` takes the new rows, with every partition column dynamic. `assigned` is as for
  // TableWrite::NewChangeSink.
  RowChangeSink(TableContext& context, Publication& publication, const Table& table,
                acid::WriteId write, std::unique_ptr<StagingSink> inserts,
                std::optional<std::set<std::string>> assigned)
      : context_(context),
        publication_(publication),
        table_(table),
        write_(write),
        inserts_(std::move(inserts)),
        assigned_(std::move(assigned)) {}

  std::unique_ptr<LocalSink> NewLocalSink() override { return router_.NewLocalSink(); }
  std::vector<WrittenPartition> Finish() override;

 private:
  void WriteDeletes(const std::string& partition, const ChangedRows& rows);
  void RefuseHiddenValues() const;

  TableContext& context_;
  Publication& publication_;
  const Table& table_;
  const acid::WriteId write_;
  const std::unique_ptr<StagingSink> inserts_;
  const std::optional<std::set<std::string>> assigned_;
  std::vector<WrittenPartition> deletes_;

  ChangeRouter router_{context_, table_.name, *inserts_};
};

}  // namespace skep
