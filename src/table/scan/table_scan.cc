#include "table/scan/table_scan.h"

#include <algorithm>

#include <fmt/format.h>

#include "format/lazy_reader.h"
#include "format/losses.h"
#include "format/narrowing.h"
#include "format/vectors.h"
#include "fs/paths.h"
#include "functions/cast.h"
#include "layout/partition_name.h"
#include "layout/storage_formats.h"
#include "model/scan_columns.h"
#include "settings/resources.h"
#include "table/file_formats.h"
#include "table/scan/hidden_values.h"
#include "table/scan/listing.h"

namespace skep {
namespace {

// The type that a partition declares, with as many fields in each struct as the table now has, so
// that it can be cast to the table's. Where no cast would do, the table's own.
Type CastableTo(const Type& stored, const Type& wanted) {
  if (CanCast(stored, wanted)) {
    return stored;
  }
  if (stored.kind() != wanted.kind()) {
    return wanted;
  }
  if (wanted.kind() == TypeKind::kArray) {
    return Type::Array(CastableTo(stored.element(), wanted.element()));
  }
  if (wanted.kind() == TypeKind::kMap) {
    return Type::Map(CastableTo(stored.map_key(), wanted.map_key()),
                     CastableTo(stored.map_value(), wanted.map_value()));
  }
  std::vector<Field> fields = wanted.children();
  for (std::size_t i = 0; i < std::min(fields.size(), stored.children().size()); ++i) {
    fields[i] = {stored.children()[i].name, CastableTo(stored.children()[i].type, fields[i].type)};
  }
  return wanted.kind() == TypeKind::kStruct ? Type::Struct(std::move(fields)) : wanted;
}

// Such files are read as their partition's types and then cast to the table's, which their reader
// cannot see.
void RefuseLossyCasts(const FileSchema& partition, const std::vector<Field>& wanted) {
  for (std::size_t i = 0; i < partition.columns.size(); ++i) {
    const Field& column = partition.columns[i];
    if (i >= wanted.size() || !HoldsEveryValue(wanted[i].type, column.type)) {
      throw HiddenValuesError(
          partition,
          fmt::format("a partition has the column {} {}, which the table has narrowed or dropped",
                      column.name, column.type.ToString()),
          "Give the partitions the table's columns, with ALTER TABLE ... CASCADE.");
    }
  }
}

}  // namespace

// How the files of the partitions that share one Storage yield the scan's columns.
struct TableScan::Layout {
  struct Source {
    std::size_t vector;                 // In the chunk that the format fills.
    std::optional<BoundFunction> cast;  // If the files have another type.
  };

  std::unique_ptr<SplitScan> files;
  std::unique_ptr<HiddenValues> hidden;        // For a lossless read of ORC or Parquet.
  std::vector<Type> types;                     // Of the vectors that they fill.
  std::optional<std::size_t> row_id;           // Which of the scan's columns is ROW__ID.
  std::vector<std::optional<Source>> sources;  // Nullopt for a column that is not in the files.
};

class TableScan::Reader final : public LazyReader {
 public:
  Reader(TableScan& scan, const Layout& layout, const FileSplit& split,
         std::unique_ptr<FileReader> file, std::vector<duckdb::Value> constants)
      : path_(split.path),
        sources_(layout.sources),
        file_(std::move(file)),
        constants_(std::move(constants)),
        row_id_(split.filter ? layout.row_id : std::nullopt),
        first_id_(layout.types.size()) {
    for (std::size_t i = 0; i < sources_.size(); ++i) {
      if (sources_[i] && sources_[i]->cast) {
        BoundFunction& cast = *sources_[i]->cast;
        cast.kernel = NotingLosses(std::move(cast.kernel), cast.parameters[0], cast.result,
                                   scan.context_.settings.Zone(),
                                   {&scan.losses_, &scan.fields_[scan.columns_[i]], &path_});
      }
    }
    std::vector<Type> types = layout.types;
    if (row_id_) {
      std::ranges::copy(RowFilter::IdTypes(), std::back_inserter(types));
    }
    InitializeChunk(read_, types);
  }

  bool Advance(duckdb::DataChunk& chunk) override {
    read_.Reset();
    if (!file_->Advance(read_)) {
      return false;
    }
    chunk.SetCardinality(read_.size());
    return true;
  }

  void Fill(duckdb::DataChunk& chunk, std::size_t column, ChosenRows chosen) override {
    const std::optional<Layout::Source>& source = sources_[column];
    const std::size_t rows = chosen.empty() ? read_.size() : chosen.size();
    duckdb::Vector& out = chunk.data[column];
    if (column == row_id_) {
      std::size_t part = first_id_;
      for (const auto& field : duckdb::StructVector::GetEntries(out)) {
        file_->Fill(read_, part, chosen);
        read_.data[part].Flatten(rows);
        field->Reference(read_.data[part++]);
      }
      return;
    }
    if (!source) {
      return out.Reference(constants_[column]);
    }
    file_->Fill(read_, source->vector, chosen);
    if (!source->cast) {
      return out.Reference(read_.data[source->vector]);
    }
    const ColumnView from =
        ViewVector(read_.data[source->vector], source->cast->parameters[0], rows);
    VectorWriter to(out, source->cast->result);
    source->cast->kernel({&from, 1}, rows, to);
  }

 private:
  const std::string path_;
  std::vector<std::optional<Layout::Source>> sources_;  // A copy, since kernels may keep state.
  std::unique_ptr<FileReader> file_;
  std::vector<duckdb::Value> constants_;
  const std::optional<std::size_t> row_id_;
  const std::size_t first_id_;
  duckdb::DataChunk read_;
};

TableScan::TableScan(TableContext& context, const Table& table, std::vector<std::size_t> columns,
                     Predicate predicate, duckdb::ClientContext* duckdb,
                     std::map<std::size_t, Type> used_fields)
    : context_(context),
      table_(table),
      fields_(ScanColumns(table)),
      columns_(std::move(columns)),
      predicate_(std::move(predicate)),
      used_fields_(std::move(used_fields)),
      duckdb_(duckdb),
      files_(context) {}

TableScan::~TableScan() {
  files_.Stop();
}

bool TableScan::WantsRowIds() const {
  return std::ranges::count(columns_, ScanColumnIndex(table_, VirtualColumn::kRowId)) > 0;
}

const TableScan::Layout& TableScan::LayoutOf(const Partition& partition) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = layouts_.find(partition.storage); found != layouts_.end()) {
    return *found->second;
  }
  const Storage& storage = *partition.storage;
  const std::vector<Field>& wanted = table_.storage.columns;
  ReadOptions options{.schema = SchemaForReading(table_, storage, context_.settings),
                      .duckdb = duckdb_};
  std::vector<Field>& stored = options.schema.columns;
  const std::size_t shared_columns = std::min(stored.size(), wanted.size());

  auto layout = std::make_unique<Layout>();
  if (ReadsLosslessly(options.schema)) {
    if (!TraitsOf(storage).describes_itself) {
      RefuseLossyCasts(options.schema, wanted);
    } else {
      layout->hidden =
          std::make_unique<HiddenValues>(context_, FileFormatOf(storage), options.schema, duckdb_);
    }
  }
  for (const std::size_t column : columns_) {
    std::optional<Layout::Source>& source = layout->sources.emplace_back();
    if (column < shared_columns) {
      stored[column].type = CastableTo(stored[column].type, wanted[column].type);
      source = {options.projection.size()};
      options.projection.push_back(column);
      layout->types.push_back(stored[column].type);
      if (stored[column].type != wanted[column].type) {
        source->cast = BindCast(stored[column].type, wanted[column].type, context_.settings.Zone());
      } else if (const auto used = used_fields_.find(column); used != used_fields_.end()) {
        options.used_fields.insert(*used);
      }
    }
  }
  const auto offset = std::ranges::find(columns_, ScanColumnIndex(table_, VirtualColumn::kOffset));
  if (offset != columns_.end()) {
    if (!TraitsOf(storage).has_lines) {
      throw Error(ErrorCode::kUnsupported,
                  "the virtual column BLOCK__OFFSET__INSIDE__FILE is supported only for text");
    }
    options.row_numbers = true;
    layout->sources[offset - columns_.begin()] = {layout->types.size()};
    layout->types.emplace_back(TypeKind::kBigInt);
  }
  options.predicate = Restrict(predicate_, [&](std::size_t column) {
    return column < shared_columns && stored[column].type == wanted[column].type;
  });
  if (WantsRowIds()) {
    layout->row_id = std::ranges::find(columns_, ScanColumnIndex(table_, VirtualColumn::kRowId)) -
                     columns_.begin();
  }
  layout->files = std::make_unique<SplitScan>(context_, files_, DriverFor(table_, storage),
                                              std::move(options), WantsRowIds());
  return *layouts_.emplace(partition.storage, std::move(layout)).first->second;
}

std::vector<FileSplit> TableScan::Divide(std::vector<FileSplit> files) {
  std::int64_t total = 0;
  for (const FileSplit& file : files) {
    total += file.range.length;
  }
  const std::int64_t size = ChooseSplitSize(total, ThreadCount(context_.settings));
  std::vector<FileSplit> splits;
  for (FileSplit& file : files) {
    const auto [start, length] = file.range;
    if (length <= size || !LayoutOf(*file.partition).files->IsSplittable(file.path)) {
      splits.push_back(std::move(file));
      continue;
    }
    const std::int64_t pieces = (length + size - 1) / size;
    const std::int64_t step = (length + pieces - 1) / pieces;
    for (std::int64_t offset = 0; offset < length; offset += step) {
      splits.emplace_back(file).range = {start + offset, std::min(step, length - offset)};
    }
  }
  return splits;
}

void TableScan::Expect(std::span<const FileSplit> splits) {
  files_.ExpectSplits(splits, [this](const FileSplit& split, auto file, const FetchNow& fetch) {
    return LayoutOf(*split.partition).files->PlanReads(split, std::move(file), fetch);
  });
}

std::unique_ptr<FileReader> TableScan::Open(const FileSplit& split) {
  std::vector<Value> values(table_.storage.columns.size());
  for (Value& value : PartitionValues(table_.partition_columns, split.partition->name)) {
    values.push_back(std::move(value));
  }
  values.insert(values.end(), {Value::String(LocationUri(split.path)), Value(), Value(),
                               Value::String(split.partition->name)});

  const Layout& layout = LayoutOf(*split.partition);
  std::unique_ptr<InputFile> input = files_.OpenSplit(split);
  if (layout.hidden) {
    layout.hidden->Refuse(split, input.get());
  }
  std::vector<duckdb::Value> constants(columns_.size());
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    if (!layout.sources[i]) {
      constants[i] = ToDuckDbValue(values[columns_[i]], fields_[columns_[i]].type);
    }
  }
  auto file = layout.files->Open(split, std::move(input));
  return std::make_unique<Reader>(*this, layout, split, std::move(file), std::move(constants));
}

void TableScan::Report() {
  files_.Stop();
  for (const auto& [storage, layout] : layouts_) {
    layout->files->Report();
  }
  losses_.Report(table_.name.ToString(), context_.warnings);
}

}  // namespace skep
