#include "table/iceberg/metadata_tables.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/strings.h"
#include "base/transformed.h"
#include "format/iceberg/single_values.h"
#include "table/iceberg/file_tasks.h"

namespace skep::iceberg {
namespace {

using enum TypeKind;
using Row = std::vector<Value>;

// Names and types are those of Iceberg's library.
struct Contents {
  std::vector<Field> columns;
  std::vector<Row> rows;
};

Value ValueOf(std::int64_t number) {
  return Value::Integer(number);
}

Value ValueOf(const std::string& text) {
  return Value::String(text);
}

template <class T>
Value ValueOf(const std::optional<T>& optional) {
  return optional ? ValueOf(*optional) : Value();
}

Value TimeOf(std::int64_t millis) {
  return Value::Integer(Int128{millis} * 1'000'000);
}

template <class T>
Value ListOrNull(const std::vector<T>& numbers) {
  return numbers.empty()
             ? Value()
             : Value::List(Transformed(numbers, [](T number) { return ValueOf(number); }));
}

std::vector<const Snapshot*> SnapshotsInOrder(const Metadata& metadata) {
  auto all = Transformed(metadata.snapshots, [](const auto& one) { return &one.second; });
  std::ranges::sort(all, {},
                    [](const Snapshot* one) { return std::pair(one->sequence, one->time); });
  return all;
}

Contents Snapshots(const Metadata& metadata) {
  return {{{"committed_at", kTimestampLocalTz},
           {"snapshot_id", kBigInt},
           {"parent_id", kBigInt},
           {"operation", kString},
           {"manifest_list", kString},
           {"summary", Type::Map(kString, kString)}},
          Transformed(SnapshotsInOrder(metadata), [](const Snapshot* one) {
            Row summary;
            for (const auto& [key, value] : one->summary) {
              if (key != "operation") {
                summary.push_back(Value::List({ValueOf(key), ValueOf(value)}));
              }
            }
            return Row{
                TimeOf(one->time),           ValueOf(one->id),
                ValueOf(one->parent),        ValueOf(FindProperty(one->summary, "operation")),
                ValueOf(one->manifest_list), Value::List(std::move(summary))};
          })};
}

Contents SnapshotLog(const Metadata& metadata) {
  const std::vector<const Snapshot*> line = metadata.Ancestry(metadata.Head(kMainBranch));
  const std::set<const Snapshot*> ancestors(line.begin(), line.end());
  return {{{"made_current_at", kTimestampLocalTz},
           {"snapshot_id", kBigInt},
           {"parent_id", kBigInt},
           {"is_current_ancestor", kBoolean}},
          Transformed(metadata.snapshot_log, [&](const auto& entry) {
            const Snapshot* one = metadata.FindSnapshot(entry.second);
            return Row{TimeOf(entry.first), ValueOf(entry.second),
                       one != nullptr ? ValueOf(one->parent) : Value(),
                       Value::Boolean(ancestors.contains(one))};
          })};
}

Contents MetadataLog(const Version& version) {
  const Metadata& metadata = *version.metadata;
  auto log = metadata.metadata_log;
  log.emplace_back(metadata.last_updated, version.paths.Record(version.metadata_file));
  return {{{"timestamp", kTimestampLocalTz},
           {"file", kString},
           {"latest_snapshot_id", kBigInt},
           {"latest_schema_id", kInt},
           {"latest_sequence_number", kBigInt}},
          Transformed(log, [&](const auto& entry) {
            Row row = {TimeOf(entry.first), ValueOf(entry.second), {}, {}, {}};
            for (const auto& [time, id] : metadata.snapshot_log) {
              if (const Snapshot* one = metadata.FindSnapshot(id);
                  one != nullptr && time <= entry.first) {
                row = {row[0], row[1], ValueOf(id), ValueOf(one->schema_id),
                       ValueOf(one->sequence)};
              }
            }
            return row;
          })};
}

Contents References(const Metadata& metadata) {
  return {{{"name", kString},
           {"type", kString},
           {"snapshot_id", kBigInt},
           {"max_reference_age_in_ms", kBigInt},
           {"min_snapshots_to_keep", kInt},
           {"max_snapshot_age_in_ms", kBigInt}},
          Transformed(metadata.references, [](const auto& named) {
            const auto& [name, one] = named;
            return Row{ValueOf(name),
                       Value::String(one.is_branch ? "BRANCH" : "TAG"),
                       ValueOf(one.snapshot),
                       ValueOf(one.max_age),
                       ValueOf(one.min_snapshots),
                       ValueOf(one.max_snapshot_age)};
          })};
}

// Those that have to read manifests.
class FileTables {
 public:
  // With `all`, of every snapshot.
  FileTables(TableContext& context, const Version& version, bool all)
      : context_(context), version_(version), all_(all) {
    std::set<std::string> seen;
    for (const Snapshot* snapshot :
         all ? SnapshotsInOrder(*version.metadata) : std::vector{version.snapshot}) {
      for (Manifest& manifest : ListManifests(context, version, snapshot)) {
        if (seen.insert(manifest.path).second) {
          manifests_.push_back(std::move(manifest));
        }
      }
    }
    for (const PartitionSpec& spec : version.metadata->specs) {
      for (const PartitionField& field : spec.fields) {
        if (field.type != kVoid) {
          partition_fields_.emplace(field.id, &field);
        }
      }
    }
  }

  Contents Manifests() const {
    const Type summary = Type::Struct({{"contains_null", kBoolean},
                                       {"contains_nan", kBoolean},
                                       {"lower_bound", kString},
                                       {"upper_bound", kString}});
    Contents contents{{{"content", kInt},
                       {"path", kString},
                       {"length", kBigInt},
                       {"partition_spec_id", kInt},
                       {"added_snapshot_id", kBigInt},
                       {"added_data_files_count", kInt},
                       {"existing_data_files_count", kInt},
                       {"deleted_data_files_count", kInt},
                       {"added_delete_files_count", kInt},
                       {"existing_delete_files_count", kInt},
                       {"deleted_delete_files_count", kInt},
                       {"partition_summaries", Type::Array(summary)}}};
    for (const Manifest& one : manifests_) {
      Row& row = contents.rows.emplace_back(Row{ValueOf(one.has_deletes ? 1 : 0), ValueOf(one.path),
                                                ValueOf(one.size), ValueOf(one.spec_id),
                                                ValueOf(one.added_by)});
      for (const bool of_deletes : {false, true}) {
        for (const Status status : {Status::kAdded, Status::kExisting, Status::kDeleted}) {
          row.push_back(one.has_deletes == of_deletes
                            ? ValueOf(one.files.at(static_cast<std::size_t>(status)))
                            : ValueOf(0));
        }
      }
      row.push_back(SummariesOf(one));
    }
    return contents;
  }

  Contents Files(bool with_data, bool with_deletes) const {
    Contents contents{FileColumns()};
    std::set<std::pair<std::string, std::optional<std::int64_t>>> seen;
    for (const Entry& entry : Read({})) {
      const DataFile& file = entry.file;
      if ((file.content == Content::kData ? with_data : with_deletes) &&
          (!all_ || seen.emplace(file.path, file.content_offset).second)) {
        contents.rows.push_back(FileRow(file));
      }
    }
    return contents;
  }

  Contents Entries() const {
    return {{{"status", kInt},
             {"snapshot_id", kBigInt},
             {"sequence_number", kBigInt},
             {"file_sequence_number", kBigInt},
             {"data_file", Type::Struct(FileColumns())}},
            Transformed(Read({.with_deleted = true}), [&](const Entry& entry) {
              return Row{ValueOf(static_cast<int>(entry.status)), ValueOf(entry.snapshot),
                         ValueOf(entry.sequence), ValueOf(entry.file_sequence),
                         Value::List(FileRow(entry.file))};
            })};
  }

  Contents Partitions() const {
    struct Totals {
      int spec_id = 0;
      std::array<Statistics, 3> by_content;
      const Snapshot* latest = nullptr;
    };
    std::map<Value, Totals> partitions;
    for (const Entry& entry : Read({.metrics = std::set<int>()})) {
      Totals& totals = partitions[PartitionOf(entry.file)];
      totals.spec_id = std::max(totals.spec_id, entry.file.spec_id);
      Statistics& sum = totals.by_content.at(static_cast<std::size_t>(entry.file.content));
      sum = {sum.files + 1, sum.bytes + entry.file.size, sum.rows.value_or(0) + entry.file.rows};
      const Snapshot* added_by = version_.metadata->FindSnapshot(entry.snapshot);
      if (added_by != nullptr &&
          (totals.latest == nullptr || added_by->time > totals.latest->time)) {
        totals.latest = added_by;
      }
    }
    Contents contents{{{"record_count", kBigInt},
                       {"file_count", kInt},
                       {"total_data_file_size_in_bytes", kBigInt},
                       {"position_delete_record_count", kBigInt},
                       {"position_delete_file_count", kInt},
                       {"equality_delete_record_count", kBigInt},
                       {"equality_delete_file_count", kInt},
                       {"last_updated_at", kTimestampLocalTz},
                       {"last_updated_snapshot_id", kBigInt}}};
    for (const auto& [partition, totals] : partitions) {
      const auto& [data, positions, equalities] = totals.by_content;
      const Snapshot* latest = totals.latest;
      Row& row = contents.rows.emplace_back(
          Row{ValueOf(data.rows.value_or(0)), ValueOf(data.files), ValueOf(data.bytes),
              ValueOf(positions.rows.value_or(0)), ValueOf(positions.files),
              ValueOf(equalities.rows.value_or(0)), ValueOf(equalities.files),
              latest != nullptr ? TimeOf(latest->time) : Value(),
              latest != nullptr ? ValueOf(latest->id) : Value()});
      if (!partition_fields_.empty()) {
        row.insert(row.begin(), {partition, ValueOf(totals.spec_id)});
      }
    }
    if (!partition_fields_.empty()) {
      contents.columns.insert(contents.columns.begin(), {PartitionColumn(), {"spec_id", kInt}});
    }
    return contents;
  }

 private:
  std::vector<Entry> Read(const EntryChoice& choice) const {
    std::vector<std::vector<Entry>> lists(manifests_.size());
    ForEachManifest(context_, version_, lists.size(), [&](std::size_t i) {
      lists[i] = ReadEntries(context_, version_, manifests_[i], choice);
    });
    std::vector<Entry> entries;
    for (std::vector<Entry>& list : lists) {
      std::ranges::move(list, std::back_inserter(entries));
    }
    return entries;
  }

  Value SummariesOf(const Manifest& manifest) const {
    const PartitionSpec& spec = version_.metadata->SpecById(manifest.spec_id);
    Row summaries;
    for (std::size_t i = 0; i < std::min(spec.fields.size(), manifest.partitions.size()); ++i) {
      const FieldSummary& one = manifest.partitions[i];
      const auto show = [&](const std::optional<std::string>& bound) {
        const PartitionField& field = spec.fields[i];
        return bound && field.type != kVoid
                   ? ValueOf(HumanText(field, FromBytes(*bound, field.type)))
                   : Value();
      };
      summaries.push_back(Value::List({Value::Boolean(one.has_null),
                                       one.has_nan ? Value::Boolean(*one.has_nan) : Value(),
                                       show(one.lower), show(one.upper)}));
    }
    return Value::List(std::move(summaries));
  }

  // It has the fields of every spec.
  Field PartitionColumn() const {
    return {"partition", Type::Struct(Transformed(partition_fields_, [](const auto& one) {
              return Field{ToLower(one.second->name),
                           ShownType(one.second->type, one.second->form)};
            }))};
  }

  Value PartitionOf(const DataFile& file) const {
    const std::vector<PartitionField>& fields = version_.metadata->SpecById(file.spec_id).fields;
    return Value::List(Transformed(partition_fields_, [&](const auto& one) {
      const auto own = std::ranges::find(fields, one.first, &PartitionField::id);
      const Value value = own != fields.end() ? file.partition[own - fields.begin()] : Value();
      return !value.is_null() && HoldsTextForms(own->form)
                 ? ValueOf(TextForm(value, own->form.kind))
                 : value;
    }));
  }

  std::vector<Field> FileColumns() const {
    const Type counts = Type::Map(kInt, kBigInt);
    const Type bounds = Type::Map(kInt, kBinary);
    std::vector<Field> columns = {{"content", kInt},
                                  {"file_path", kString},
                                  {"file_format", kString},
                                  {"spec_id", kInt},
                                  {"record_count", kBigInt},
                                  {"file_size_in_bytes", kBigInt},
                                  {"column_sizes", counts},
                                  {"value_counts", counts},
                                  {"null_value_counts", counts},
                                  {"nan_value_counts", counts},
                                  {"lower_bounds", bounds},
                                  {"upper_bounds", bounds},
                                  {"split_offsets", Type::Array(kBigInt)},
                                  {"equality_ids", Type::Array(kInt)},
                                  {"sort_order_id", kInt}};
    if (!partition_fields_.empty()) {
      columns.insert(columns.begin() + kPartitionPlace, PartitionColumn());
    }
    return columns;
  }

  Row FileRow(const DataFile& file) const {
    const auto by_column = [&](auto member) {
      Row entries;
      for (const ColumnMetrics& metrics : file.metrics) {
        if (metrics.*member) {
          entries.push_back(Value::List({ValueOf(metrics.id), ValueOf(metrics.*member)}));
        }
      }
      return Value::List(std::move(entries));
    };
    Row row = {ValueOf(static_cast<int>(file.content)),
               ValueOf(file.path),
               ValueOf(file.format),
               ValueOf(file.spec_id),
               ValueOf(file.rows),
               ValueOf(file.size),
               by_column(&ColumnMetrics::size),
               by_column(&ColumnMetrics::values),
               by_column(&ColumnMetrics::nulls),
               by_column(&ColumnMetrics::nans),
               by_column(&ColumnMetrics::lower),
               by_column(&ColumnMetrics::upper),
               ListOrNull(file.split_offsets),
               ListOrNull(file.equality_ids),
               ValueOf(file.sort_order)};
    if (!partition_fields_.empty()) {
      row.insert(row.begin() + kPartitionPlace, PartitionOf(file));
    }
    return row;
  }

  static constexpr int kPartitionPlace = 4;

  TableContext& context_;
  const Version& version_;
  const bool all_;
  std::vector<Manifest> manifests_;
  std::map<int, const PartitionField*> partition_fields_;  // By id.
};

Contents ContentsOf(TableContext& context, const Version& version, const std::string& name) {
  const Metadata& metadata = *version.metadata;
  const bool all = name.starts_with("all_");
  const auto files = [&] { return FileTables(context, version, all); };
  std::map<std::string, std::function<Contents()>> tables = {
      {"manifests", [&] { return files().Manifests(); }},
      {"entries", [&] { return files().Entries(); }},
      {"files", [&] { return files().Files(true, true); }},
      {"data_files", [&] { return files().Files(true, false); }},
      {"delete_files", [&] { return files().Files(false, true); }}};
  for (const auto& [current, make] : std::map(tables)) {
    tables.emplace("all_" + current, make);
  }
  tables.insert({{"snapshots", [&] { return Snapshots(metadata); }},
                 {"history", [&] { return SnapshotLog(metadata); }},
                 {"metadata_log_entries", [&] { return MetadataLog(version); }},
                 {"refs", [&] { return References(metadata); }},
                 {"partitions", [&] { return files().Partitions(); }}});
  if (!tables.contains(name)) {
    throw Error(
        ErrorCode::kTableNotFound,
        fmt::format("{} has no metadata table '{}'", version.table, name),
        fmt::format("There are {}; and branch_NAME and tag_NAME.",
                    Join(Transformed(tables, [](const auto& one) { return one.first; }), ", ")));
  }
  return tables.at(name)();
}

}  // namespace

Table MetadataTable(TableContext& context, Table table, const std::string& name) {
  Version version = VersionOf(table);
  Contents contents = ContentsOf(context, version, name);
  static_cast<TableVersion&>(version) = {};
  version.rows = std::make_shared<const std::vector<Row>>(std::move(contents.rows));
  table.storage.columns = std::move(contents.columns);
  table.constraints.clear();
  table.version = std::make_shared<const Version>(std::move(version));
  return table;
}

}  // namespace skep::iceberg
