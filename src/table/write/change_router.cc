#include "table/write/change_router.h"

#include <deque>

#include <fmt/format.h>

#include "model/row_change.h"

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

class ChangeRouter::LocalChanges final : public RowSink::LocalSink {
 public:
  explicit LocalChanges(ChangeRouter& sink)
      : sink_(sink),
        check_cardinality_(sink.context_.settings.Flag("hive.merge.cardinality.check")),
        inserts_(sink.inserts_.NewLocalSink()) {}

  void Write(const Batch& batch) override {
    Match(batch);
    std::vector<std::uint32_t> new_rows;
    for (std::size_t row = 0; row < batch.rows; ++row) {
      const RowAction action = ActionOf(batch, row);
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
  static RowAction ActionOf(const Batch& batch, std::size_t row) {
    return static_cast<RowAction>(batch.columns[kChangeAction].Get<std::int8_t>(row));
  }

  void Match(const Batch& batch) {
    const std::vector<ColumnView>& parts = batch.columns[kChangeRowId].children;
    const std::scoped_lock lock(sink_.mutex_);
    auto partition = sink_.changed_.end();
    for (std::size_t row = 0; row < batch.rows; ++row) {
      const RowAction action = ActionOf(batch, row);
      if (action == RowAction::kInsert) {
        continue;
      }
      const auto name = batch.columns[kChangePartition].Get<std::string_view>(row);
      if (partition == sink_.changed_.end() || partition->first != name) {
        partition = sink_.changed_.try_emplace(std::string(name)).first;
      }
      const acid::RowId id{acid::WriteId{parts[0].Get<std::int64_t>(row)},
                           parts[1].Get<std::int32_t>(row), parts[2].Get<std::int64_t>(row)};
      if (!partition->second.Match(id, action != RowAction::kKeep) && check_cardinality_) {
        throw Error(
            ErrorCode::kInvalid,
            fmt::format("cardinality violation in MERGE: a row of {} matches several source rows",
                        Lock{{}, sink_.table_, partition->first}.Describe()),
            "Keep one source row for each key, for example with row_number().");
      }
    }
  }

  ChangeRouter& sink_;
  const bool check_cardinality_;
  const std::unique_ptr<RowSink::LocalSink> inserts_;
};

std::unique_ptr<RowSink::LocalSink> ChangeRouter::NewLocalSink() {
  return std::make_unique<LocalChanges>(*this);
}

}  // namespace skep
