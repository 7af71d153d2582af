#include "table/convert/source_rows.h"

#include <mutex>
#include <numeric>

#include <fmt/format.h>

#include "base/strings.h"
#include "format/iceberg/stored_forms.h"
#include "format/losses.h"
#include "layout/partition_name.h"
#include "settings/resources.h"
#include "table/scan/table_scan.h"
#include "table/write/file_merging.h"
#include "types/datetime.h"

namespace skep {
namespace {

// Before then, Java's old and new rules for time zones differ.
const std::int64_t kFirstModernDay = DaysFromCivil({1900, 1, 2});

// Whether it has a date before 1582, or a timestamp before `day`.
bool HasOldTimes(const ColumnView& column, std::size_t first, std::size_t end, std::int64_t day) {
  const Int128 earliest =
      column.type == TypeKind::kDate ? kFirstGregorianDay : Int128{day} * kNanosPerDay;
  const bool is_wanted = column.type.Holds(TypeKind::kDate) ||
                         column.type.Holds(TypeKind::kTimestamp) ||
                         column.type.Holds(TypeKind::kTimestampLocalTz);
  for (std::size_t row = first; is_wanted && row < end; ++row) {
    if (column.IsNull(row)) {
      continue;
    }
    if (!column.type.IsNested()) {
      if ((column.type.kind() == TypeKind::kDate ? column.Get<std::int32_t>(row)
                                                 : column.Get<Int128>(row)) < earliest) {
        return true;
      }
      continue;
    }
    const ListEntry rows =
        column.type.physical() == Physical::kList ? column.Get<ListEntry>(row) : ListEntry{row, 1};
    for (const ColumnView& member : column.children) {
      if (HasOldTimes(member, rows.offset, rows.offset + rows.length, day)) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace

SourceRows::SourceRows(TableContext& context, const Table& table, const Partition& partition,
                       const iceberg::Version& target)
    : context_(context), table_(table), target_(target) {
  const std::vector<std::string> texts = PartitionTexts(partition.name);
  const auto first = std::ssize(table.storage.columns);
  const iceberg::Schema& whole = *target.schema;
  const iceberg::Schema keys{
      .columns = {whole.columns.begin() + first, whole.columns.end()},
      .row = {.members = {whole.row.members.begin() + first, whole.row.members.end()}}};
  Batch given{1};
  std::vector<std::unique_ptr<ColumnBuffer>> buffers;
  for (const Field& column : table.partition_columns) {
    const std::string& text = texts.at(buffers.size());
    const bool is_default = text == context.settings.Text("hive.exec.default.partition.name");
    const Value value = is_default ? Value() : PartitionValue(text, column.type);
    if (value.is_null() && !is_default) {
      throw Error(
          ErrorCode::kInvalid,
          fmt::format("partition {} of {} would lose its value, which is not {}", partition.name,
                      table.name.ToString(), ToUpper(column.type.ToString())),
          "Rename the partition, or change the column's type with ALTER TABLE ... PARTITION "
          "COLUMN.");
    }
    buffers.emplace_back(std::make_unique<ColumnBuffer>(column.type, 1))->SetValue(0, value);
    given.columns.push_back(buffers.back()->View());
  }
  iceberg::RowConformer conformer(target.table, keys, context.settings, context.warnings);
  for (const ColumnView& column : conformer.Conform(given).columns) {
    values_.push_back(column.GetValue(0));
    constants_.emplace_back(std::make_unique<ColumnBuffer>(column.type, 1))
        ->SetValue(0, values_.back());
  }
}

SourceRows::Findings SourceRows::Read(std::span<const FileSplit> files, std::size_t threads,
                                      bool is_lossless,
                                      const std::function<void(const Batch&)>& use) const {
  Table table = table_;
  if (is_lossless) {
    table.properties[std::string(kLosslessReads)] = "true";
  }
  std::vector<std::size_t> columns(table.storage.columns.size());
  std::iota(columns.begin(), columns.end(), 0);
  TableScan scan(context_, table, columns, {}, nullptr);
  const std::vector<FileSplit> splits = scan.Divide({files.begin(), files.end()});
  const std::vector<Type> types = FieldTypes(table.storage.columns);
  std::mutex mutex;
  Findings all;
  ParallelFor(splits.size(), threads, [&](std::size_t i) {
    iceberg::RowConformer conformer(target_.table, *target_.schema, context_.settings,
                                    context_.warnings);
    Findings own;
    ForEachBatch(context_, *scan.Open(splits[i]), types, [&](Batch batch) {
      for (const ColumnView& column : batch.columns) {
        if (HasOldTimes(column, 0, batch.rows, kFirstModernDay)) {
          own.has_old_times = true;
          own.has_julian_days |= HasOldTimes(column, 0, batch.rows, kFirstGregorianDay);
        }
      }
      for (const auto& constant : constants_) {
        batch.columns.push_back(constant->View());
        batch.columns.back().selection = first_slot_.data();
        batch.columns.back().constant = true;
      }
      const Batch& conformed = conformer.Conform(batch);
      own.digest += DigestOf(conformed);
      use(conformed);
    });
    const std::scoped_lock lock(mutex);
    all.digest += own.digest;
    all.has_lost_values |= conformer.has_lost_values();
    all.has_old_times |= own.has_old_times;
    all.has_julian_days |= own.has_julian_days;
  });
  scan.Report();
  return all;
}

}  // namespace skep
