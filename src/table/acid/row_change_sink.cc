#include "table/acid/row_change_sink.h"

#include <deque>

#include <fmt/format.h>

#include "base/transformed.h"
#include "format/losses.h"
#include "model/row_change.h"
#include "settings/resources.h"
#include "table/acid/acid_splits.h"
#include "table/file_formats.h"
#include "table/scan/hidden_values.h"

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

class RowChangeSink::LocalChanges final : public RowSink::LocalSink {
 public:
  explicit LocalChanges(RowChangeSink& sink)
      : sink_(sink),
        check_cardinality_(sink.context_.settings.Flag("hive.merge.cardinality.check")),
        inserts_(sink.inserts_->NewLocalSink()) {}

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
                        Lock{{}, sink_.table_.name, partition->first}.Describe()),
            "Keep one source row for each key, for example with row_number().");
      }
    }
  }

  RowChangeSink& sink_;
  const bool check_cardinality_;
  const std::unique_ptr<RowSink::LocalSink> inserts_;
};

std::unique_ptr<RowSink::LocalSink> RowChangeSink::NewLocalSink() {
  return std::make_unique<LocalChanges>(*this);
}

// Other engines look for a delete only in the file that has its victim's bucket number.
void RowChangeSink::WriteDeletes(const std::string& partition, const ChangedRows& rows) {
  WrittenPartition written{.partition = PartitionToWrite(context_, table_, partition, false),
                           .version_directory = acid::FormatDirectoryName(
                               {acid::DirectoryKind::kDeleteDelta, write_, write_, 0}),
                           .deletes = true};
  std::optional<DeleteFileWriter> file;
  int file_bucket = 0;
  rows.ForEachDeleted([&](const acid::RowId& victim) {
    if (const int bucket = acid::DecodeBucket(victim.bucket); !file || bucket != file_bucket) {
      context_.cancellation.ThrowIfRequested();
      if (file) {
        written.files.push_back(file->Finish());
      }
      file_bucket = bucket;
      file.emplace(publication_, PlaceIn(table_, written.partition, written.version_directory),
                   SchemaFor(table_, *written.partition.storage, context_.settings), bucket);
    }
    file->Add({victim, write_});
  });
  if (file) {
    written.files.push_back(file->Finish());
    deletes_.push_back(std::move(written));
  }
}

std::vector<WrittenPartition> RowChangeSink::Finish() {
  for (const auto& [partition, rows] : std::exchange(changed_, {})) {
    WriteDeletes(partition, rows);
  }
  std::vector<WrittenPartition> written = inserts_->Finish();
  RefuseHiddenValues();
  std::ranges::move(deletes_, std::back_inserter(written));
  return written;
}

// An update copies the columns that it does not assign, and would lose what their types hide.
void RowChangeSink::RefuseHiddenValues() const {
  if (!assigned_ || deletes_.empty() || context_.settings.Flag(kLossyRewrites)) {
    return;
  }
  std::vector<std::shared_ptr<const Partition>> partitions =
      Transformed(deletes_, [&](const WrittenPartition& written) {
        return std::make_shared<const Partition>(written.partition);
      });
  const std::vector<FileSplit> files =
      ListAcidFiles(context_, table_, partitions, /*row_ids=*/false);
  HiddenValues hidden(context_, FileFormatOf(table_.storage),
                      SchemaFor(table_, table_.storage, context_.settings), nullptr, *assigned_);
  ParallelFor(files.size(), IoThreads(table_.location, ThreadCount(context_.settings)),
              [&](std::size_t i) { hidden.Refuse(files[i]); });
}

}  // namespace skep
