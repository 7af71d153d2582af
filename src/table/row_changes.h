// The sink of UPDATE, DELETE and MERGE: delete events for old rows, and a TableWriter for new ones.
#pragma once

#include <optional>

#include "table/acid_writers.h"
#include "table/table_writer.h"

namespace skep {

// Batches are as model/row_change.h describes, and so come to one lane, in order.
class RowChangeSink final : public RowSink {
 public:
  // `spec` is for the new rows, with every partition column dynamic.
  RowChangeSink(TableContext& context, Publication& publication, const WriteSpec& spec);

  std::unique_ptr<Lane> NewLane() override;
  std::vector<WrittenPartition> Finish();

 private:
  class ChangeLane;

  void Delete(std::string_view partition, const acid::RowId& victim);
  void CloseDeleteFile();

  TableContext& context_;
  Publication& publication_;
  const WriteSpec spec_;
  TableWriter inserts_;
  std::vector<WrittenPartition> deletes_;
  std::optional<DeleteFileWriter> file_;
  int bucket_ = 0;
};

}  // namespace skep
