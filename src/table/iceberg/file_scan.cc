#include "table/iceberg/file_scan.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "base/transformed.h"
#include "format/iceberg/stored_forms.h"
#include "format/lazy_reader.h"
#include "format/vectors.h"
#include "table/file_formats.h"

namespace skep::iceberg {
namespace {

bool HasDefaults(const Schema& schema, const FieldId& ids) {
  return schema.initial_defaults.contains(ids.id) ||
         std::ranges::any_of(ids.members,
                             [&](const FieldId& member) { return HasDefaults(schema, member); });
}

void CollectIds(const FieldId& ids, std::set<int>& all) {
  all.insert(ids.id);
  for (const FieldId& member : ids.members) {
    CollectIds(member, all);
  }
}

// A column that the spec takes as it is need not be in the files.
std::optional<std::size_t> IdentityField(const PartitionSpec& spec, int id) {
  const auto found = std::ranges::find_if(spec.fields, [&](const PartitionField& field) {
    return field.source_id == id && field.transform.kind == Transform::Kind::kIdentity;
  });
  return found != spec.fields.end() ? std::optional<std::size_t>(found - spec.fields.begin())
                                    : std::nullopt;
}

}  // namespace

// How files of one kind yield the columns that were asked for, and then those that deletes compare.
struct FileScan::Layout {
  struct Source {
    std::size_t column;  // In the schema.
    std::optional<std::size_t> partition_field;
    std::size_t vector = 0;  // If it is not that.
    bool has_defaults = false;
  };

  Schema schema;
  std::shared_ptr<const FieldIds> ids;
  std::vector<Source> sources;
  std::vector<Type> types;  // Of the vectors that the files fill.
  std::unique_ptr<FormatScan> files;
};

class FileScan::Reader final : public LazyReader {
 public:
  Reader(FileScan& scan, const Layout& layout, const FileTask& task,
         std::unique_ptr<InputFile> file, ByteRange range,
         std::vector<std::shared_ptr<const Positions>> deleted)
      : layout_(layout),
        options_(scan.options_),
        partition_(task.file.partition),
        sequence_(task.sequence.value()),
        manifest_(static_cast<std::int64_t>(task.manifest)),
        ordinal_(task.ordinal),
        deleted_(std::move(deleted)),
        whole_columns_(layout.sources.size()) {
    if (std::ranges::any_of(layout.sources, &Layout::Source::has_defaults)) {
      const StoredFields stored = DriverFor(FormatNamed(task.file.format)).StoredIds(*file);
      CollectIds(IdsOfFile(stored, *layout.ids, file->path()), stored_ids_);
    }
    for (const auto& group : task.equality_deletes) {
      equalities_.push_back({scan.deletes_.KeysOf(group), Transformed(group->ids, [&](int id) {
                               return FindById(layout.schema, id).value();
                             })});
    }
    file_ = layout.files->Open(std::move(file), range);
    InitializeChunk(read_, layout.types);
  }

  bool Advance(duckdb::DataChunk& chunk) override {
    do {
      std::ranges::fill(whole_columns_, nullptr);
      read_.Reset();
      if (!file_->Advance(read_)) {
        return false;
      }
      FindLiveRows();
    } while (live_count_ == 0);
    chunk.SetCardinality(live_count_);
    return true;
  }

  void Fill(duckdb::DataChunk& chunk, std::size_t column, ChosenRows chosen) override {
    std::array<std::uint32_t, kBatchRows> in_file;
    if (live_count_ < read_.size()) {
      std::ranges::transform(chosen, in_file.begin(),
                             [&](std::uint32_t row) { return live_[row]; });
      chosen = chosen.empty() ? ChosenRows(live_.data(), live_count_)
                              : ChosenRows(in_file.data(), chosen.size());
    }
    duckdb::Vector& out = chunk.data[column];
    if (column >= options_.read.projection.size()) {
      return FillId(column - options_.read.projection.size(), chosen, out);
    }
    const std::size_t index = layout_.sources[column].column;
    const FieldId& ids = layout_.schema.row.members[index];
    if (!options_.as_shown || !HoldsTextForms(ids)) {
      return FillStored(column, chosen, out);
    }
    const Type& type = layout_.schema.columns[index].type;
    const std::size_t rows = chosen.empty() ? read_.size() : chosen.size();
    duckdb::Vector stored(DuckDbType(type));
    FillStored(column, chosen, stored);
    VectorWriter writer(out, ShownType(type, ids));
    RewriteColumn(ViewVector(stored, type, rows), rows, ids, ShowTextForm, writer);
  }

 private:
  struct Equality {
    std::shared_ptr<const DeleteCache::Keys> keys;
    std::vector<FieldPlace> places;
  };

  void FillStored(std::size_t column, ChosenRows chosen, duckdb::Vector& out) {
    const Layout::Source& source = layout_.sources[column];
    const Type& type = layout_.schema.columns[source.column].type;
    const FieldId& ids = layout_.schema.row.members[source.column];
    if (source.partition_field) {
      return out.Reference(ToDuckDbValue(partition_[*source.partition_field], type));
    }
    if (const auto value = source.has_defaults ? DefaultOf(ids) : std::nullopt) {
      return out.Reference(ToDuckDbValue(*value, type));
    }
    if (whole_columns_[column]) {
      out.Reference(*whole_columns_[column]);
      return KeepRows(out, chosen);
    }
    file_->Fill(read_, source.vector, chosen);
    if (!source.has_defaults || !type.IsNested()) {
      return out.Reference(read_.data[source.vector]);
    }
    const std::size_t rows = chosen.empty() ? read_.size() : chosen.size();
    VectorWriter writer(out, type);
    RewriteColumn(
        ViewVector(read_.data[source.vector], type, rows), rows, ids,
        [&](const Value&, const Type&, const FieldId& field) { return DefaultOf(field); }, writer);
  }

  // Nullopt if the file has the field, or the field has no default.
  std::optional<Value> DefaultOf(const FieldId& ids) const {
    const auto found = layout_.schema.initial_defaults.find(ids.id);
    return found == layout_.schema.initial_defaults.end() || stored_ids_.contains(ids.id)
               ? std::nullopt
               : std::optional(found->second);
  }

  void FillId(std::size_t part, ChosenRows chosen, duckdb::Vector& out) {
    if (part == 2) {
      out.Reference(read_.data.back());
      KeepRows(out, chosen);
    } else {
      out.Reference(part == 1 ? duckdb::Value::INTEGER(ordinal_)
                              : duckdb::Value::BIGINT(manifest_));
    }
  }

  void FindLiveRows() {
    live_count_ = read_.size();
    if (!deleted_.empty() || options_.with_ids) {
      file_->Fill(read_, read_.ColumnCount() - 1, {});
    }
    if (deleted_.empty() && equalities_.empty()) {
      return;
    }
    dead_.clear();
    MarkPositions();
    for (const Equality& equality : equalities_) {
      MarkKeys(equality);
    }
    if (dead_.empty()) {
      return;
    }
    std::ranges::sort(dead_);
    dead_.push_back(static_cast<std::uint32_t>(read_.size()));
    std::uint32_t next = 0;
    live_count_ = 0;
    for (const std::uint32_t dead : dead_) {
      const std::size_t count = dead - std::min(next, dead);
      std::iota(live_.data() + live_count_, live_.data() + live_count_ + count, next);
      live_count_ += count;
      next = dead + 1;
    }
  }

  // A batch's positions are consecutive.
  void MarkPositions() {
    for (const auto& list : deleted_) {
      const auto first =
          ViewVector(read_.data.back(), TypeKind::kBigInt, read_.size()).Get<std::int64_t>(0);
      const std::int64_t end = first + static_cast<std::int64_t>(read_.size());
      for (auto at = std::ranges::lower_bound(*list, first); at != list->end() && *at < end; ++at) {
        dead_.push_back(static_cast<std::uint32_t>(*at - first));
      }
    }
  }

  void MarkKeys(const Equality& equality) {
    const auto columns = Transformed(
        equality.places, [&](const FieldPlace& place) { return WholeColumn(place.path[0]); });
    std::vector<const ColumnView*> fields;
    fields.reserve(columns.size());
    for (const FieldPlace& place : equality.places) {
      fields.push_back(&FieldAt(columns[fields.size()], place));
    }
    std::string key;
    for (std::uint32_t row = 0; row < read_.size(); ++row) {
      key.clear();
      AppendKey(key, fields, row);
      if (const auto found = equality.keys->find(key);
          found != equality.keys->end() && found->second > sequence_) {
        dead_.push_back(row);
      }
    }
  }

  ColumnView WholeColumn(std::size_t index) {
    const std::size_t column = std::ranges::find(layout_.sources, index, &Layout::Source::column) -
                               layout_.sources.begin();
    const Type& type = layout_.schema.columns[index].type;
    if (!whole_columns_[column]) {
      auto vector = std::make_shared<duckdb::Vector>(DuckDbType(type));
      FillStored(column, {}, *vector);
      whole_columns_[column] = std::move(vector);
    }
    return ViewVector(*whole_columns_[column], type, read_.size());
  }

  const Layout& layout_;
  const Options& options_;
  const std::vector<Value> partition_;
  const std::int64_t sequence_;
  const std::int64_t manifest_;
  const std::int32_t ordinal_;
  const std::vector<std::shared_ptr<const Positions>> deleted_;
  std::vector<Equality> equalities_;
  std::set<int> stored_ids_;  // Only if some column has defaults.
  std::unique_ptr<FileReader> file_;

  // Of the current batch.
  duckdb::DataChunk read_;
  std::vector<std::shared_ptr<duckdb::Vector>> whole_columns_;  // Those that deletes have compared.
  std::vector<std::uint32_t> dead_;
  std::array<std::uint32_t, kBatchRows> live_;  // Unless all are.
  std::size_t live_count_ = 0;
};

FileScan::FileScan(TableContext& context, const Version& version, Options options)
    : context_(context),
      version_(version),
      options_(std::move(options)),
      deletes_(context, version, options_.read.duckdb) {}

FileScan::~FileScan() = default;

const FileScan::Layout& FileScan::LayoutOf(const FileTask& task, bool needs_positions) {
  std::set<int> key_ids;
  for (const auto& group : task.equality_deletes) {
    key_ids.insert(group->ids.begin(), group->ids.end());
  }
  const std::scoped_lock lock(mutex_);
  const auto key = std::tuple(task.file.format, task.file.spec_id, needs_positions, key_ids);
  if (const auto found = layouts_.find(key); found != layouts_.end()) {
    return *found->second;
  }
  auto layout = std::make_unique<Layout>(SchemaForDeletes(version_, key_ids));
  const Schema& schema = layout->schema;
  ReadOptions read{.schema = FileSchemaFor(version_, schema, context_.settings),
                   .used_fields = options_.read.used_fields,
                   .duckdb = options_.read.duckdb,
                   .row_numbers = needs_positions};
  layout->ids = read.schema.ids;
  std::vector<std::size_t> columns = options_.read.projection;
  for (const int id : key_ids) {
    const std::size_t column = FindById(schema, id).value().path[0];
    read.used_fields.erase(column);
    if (std::ranges::count(columns, column) == 0) {
      columns.push_back(column);
    }
  }
  const PartitionSpec& spec = version_.metadata->SpecById(task.file.spec_id);
  for (const std::size_t column : columns) {
    const FieldId& ids = schema.row.members[column];
    layout->sources.push_back(
        {column, IdentityField(spec, ids.id), read.projection.size(), HasDefaults(schema, ids)});
    if (!layout->sources.back().partition_field) {
      read.projection.push_back(column);
      layout->types.push_back(schema.columns[column].type);
    }
  }
  if (needs_positions) {
    layout->types.emplace_back(TypeKind::kBigInt);
  }
  // A file takes a column that it lacks for all NULL.
  read.predicate = Restrict(options_.read.predicate, [&](std::size_t column) {
    const FieldId& ids = schema.row.members[column];
    return !IdentityField(spec, ids.id) && !HasDefaults(schema, ids) && !HoldsTextForms(ids);
  });
  layout->files = DriverFor(FormatNamed(task.file.format)).StartScan(std::move(read));
  return *layouts_.emplace(key, std::move(layout)).first->second;
}

std::unique_ptr<FileReader> FileScan::Open(const FileTask& task, std::unique_ptr<InputFile> file,
                                           ByteRange range,
                                           std::shared_ptr<const Positions> more_deletes) {
  CheckSize(*file, task.file);
  std::vector<std::shared_ptr<const Positions>> deleted = deletes_.PositionsOf(task);
  if (more_deletes) {
    deleted.push_back(std::move(more_deletes));
  }
  const Layout& layout = LayoutOf(task, options_.with_ids || !deleted.empty());
  return std::make_unique<Reader>(*this, layout, task, std::move(file), range, std::move(deleted));
}

std::vector<ReadStep> FileScan::PlanReads(const FileTask& task, std::unique_ptr<InputFile> file,
                                          ByteRange range, const FetchNow& fetch) {
  return LayoutOf(task, options_.with_ids || !task.position_deletes.empty())
      .files->PlanReads(std::move(file), range, fetch);
}

void FileScan::Report(Warnings& warnings) const {
  for (const auto& [kind, layout] : layouts_) {
    layout->files->Report(warnings);
  }
}

}  // namespace skep::iceberg
