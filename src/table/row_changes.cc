#include "table/row_changes.h"

#include <deque>

#include <fmt/format.h>

#include "model/row_change.h"
#include "table/formats.h"

namespace skep {
namespace {

// A view of some rows of a column. It points into `memory`.
ColumnView SelectRows(ColumnView view, const std::vector<std::uint32_t>& rows,
                      std::deque<std::vector<std::uint32_t>>& memory) {
  if (view.type.physical() == Physical::kStruct) {
    for (ColumnView& field : view.children) {
      field = SelectRows(std::move(field), rows, memory);
    }
  }
  std::vector<std::uint32_t>& slots = memory.emplace_back();
  slots.reserve(rows.size());
  for (const std::uint32_t row : rows) {
    slots.push_back(static_cast<std::uint32_t>(view.Slot(row)));
  }
  view.selection = slots.data();
  return view;
}

}  // namespace

class RowChangeSink::ChangeLane final : public RowSink::Lane {
 public:
  explicit ChangeLane(RowChangeSink& sink)
      : sink_(sink),
        check_cardinality_(sink.context_.settings.Flag("hive.merge.cardinality.check")),
        inserts_(sink.inserts_.NewLane()) {}

  void Write(const Batch& batch) override {
    std::vector<std::uint32_t> new_rows;
    for (std::size_t row = 0; row < batch.rows; ++row) {
      const auto action =
          static_cast<RowAction>(batch.columns[kChangeAction].Get<std::int8_t>(row));
      if (action != RowAction::kInsert) {
        Touch(batch, row, action);
      }
      if (action == RowAction::kUpdate || action == RowAction::kInsert) {
        new_rows.push_back(static_cast<std::uint32_t>(row));
      }
    }
    if (!new_rows.empty()) {
      std::deque<std::vector<std::uint32_t>> memory;
      Batch values{new_rows.size()};
      for (std::size_t i = kChangeValues; i < batch.columns.size(); ++i) {
        values.columns.push_back(SelectRows(batch.columns[i], new_rows, memory));
      }
      inserts_->Write(values);
    }
  }

  void Flush() override { inserts_->Flush(); }

 private:
  void Touch(const Batch& batch, std::size_t row, RowAction action) {
    const std::vector<ColumnView>& parts = batch.columns[kChangeRowId].children;
    const acid::RowId id{parts[0].Get<std::int64_t>(row), parts[1].Get<std::int32_t>(row),
                         parts[2].Get<std::int64_t>(row)};
    const auto partition = batch.columns[kChangePartition].Get<std::string_view>(row);
    if (id != last_id_ || partition != last_partition_) {
      last_id_ = id;
      last_partition_ = partition;
      last_deleted_ = false;
    } else if (check_cardinality_) {
      throw Error(
          ErrorCode::kInvalid,
          fmt::format("cardinality violation in MERGE: a row of {} matches several source rows",
                      Lock{{}, sink_.spec_.table.name, last_partition_}.Describe()),
          "Keep one source row for each key, for example with row_number().");
    }
    if (action != RowAction::kKeep && !std::exchange(last_deleted_, true)) {
      sink_.Delete(partition, id);
    }
  }

  RowChangeSink& sink_;
  const bool check_cardinality_;
  const std::unique_ptr<RowSink::Lane> inserts_;
  std::optional<acid::RowId> last_id_;
  std::string last_partition_;
  bool last_deleted_ = false;
};

RowChangeSink::RowChangeSink(TableContext& context, Publication& publication, const WriteSpec& spec)
    : context_(context),
      publication_(publication),
      spec_(spec),
      inserts_(context, publication, spec) {}

std::unique_ptr<RowSink::Lane> RowChangeSink::NewLane() {
  return std::make_unique<ChangeLane>(*this);
}

// Other engines look for a delete only in the file that has its victim's bucket number.
void RowChangeSink::Delete(std::string_view partition, const acid::RowId& victim) {
  const Table& table = spec_.table;
  const int bucket = acid::DecodeBucket(victim.bucket);
  const bool new_partition = deletes_.empty() || deletes_.back().partition.name != partition;
  if (new_partition || bucket != bucket_) {
    CloseDeleteFile();
    if (new_partition) {
      deletes_.push_back(
          {.partition = PartitionToWrite(context_, table, std::string(partition), false),
           .deletes = true});
    }
    const Partition& target = deletes_.back().partition;
    bucket_ = bucket;
    file_.emplace(publication_, spec_.PlaceOf(target, /*deletes=*/true),
                  SchemaFor(table, *target.storage, context_.settings), bucket);
  }
  file_->Add({victim, spec_.write_id});
}

void RowChangeSink::CloseDeleteFile() {
  if (file_) {
    deletes_.back().files.push_back(file_->Finish());
    file_.reset();
  }
}

std::vector<WrittenPartition> RowChangeSink::Finish() {
  CloseDeleteFile();
  std::vector<WrittenPartition> written = inserts_.Finish();
  std::ranges::move(deletes_, std::back_inserter(written));
  return written;
}

}  // namespace skep
