#include "inspect/file_description.h"

#include <algorithm>
#include <functional>
#include <map>
#include <mutex>
#include <unordered_map>

#include <fmt/format.h>

#include "base/strings.h"
#include "base/transformed.h"
#include "format/avro/avro_format.h"
#include "format/orc/orc_files.h"
#include "format/parquet/file_columns.h"
#include "format/text/signatures.h"
#include "fs/trees.h"
#include "inspect/column_union.h"
#include "settings/resources.h"
#include "skep/error.h"
#include "table/file_formats.h"

namespace skep {
namespace {

// A text file may begin with the same letters as these formats do, but has no such bytes.
bool HasControlBytes(std::string_view bytes) {
  return std::ranges::any_of(bytes, [](char c) { return c == '\0' || (c >= '\x0E' && c < ' '); });
}

FileFormat FormatByHead(InputFile& file) {
  constexpr std::int64_t kHeadSize = 512;
  const std::string head = ReadStart(file, kHeadSize);
  if (head.starts_with("ORC") && HasControlBytes(head)) {
    return FileFormat::kOrc;
  }
  if ((head.starts_with("PAR1") || head.starts_with("PARE")) && HasControlBytes(head)) {
    return FileFormat::kParquet;
  }
  if (head.starts_with("Obj\x01") && text::SignatureOf(file) == text::Signature::kAvro) {
    return FileFormat::kAvro;
  }
  if (head.starts_with("SEQ\x06") || head.starts_with("RCF\x01")) {
    const bool is_rc = text::SignatureOf(file) == text::Signature::kRcFile;
    throw Error(ErrorCode::kUnsupported,
                fmt::format("{} is {}, and those do not say what their columns are", file.path(),
                            is_rc ? "an RCFile" : "a SequenceFile"),
                fmt::format("Declare them: CREATE EXTERNAL TABLE ... STORED AS {} LOCATION ...",
                            is_rc ? "RCFILE" : "SEQUENCEFILE"));
  }
  if (head.starts_with("Obj\x01")) {
    throw Error(ErrorCode::kUnsupported, file.path() + " is not text, ORC, Parquet or Avro");
  }
  return FileFormat::kText;
}

void RequireFormat(InputFile& file, FileFormat format, const FileInfo& model) {
  if (FormatByHead(file) != format) {
    throw Error(ErrorCode::kInvalid,
                fmt::format("{} and {} are in different formats", model.path, file.path()),
                "Move away what is not the table's, or start its name with an underscore.");
  }
}

void ForEachFile(const TableContext& context, const Listing& files,
                 const std::function<void(std::size_t, InputFile&)>& work) {
  ParallelFor(files.size(), ThreadsToOpenAll(files[0].path, context.settings), [&](std::size_t i) {
    context.cancellation.ThrowIfRequested();
    work(i, *context.fs.Open(files[i].path));
  });
}

// With its names in their own case, and without its leaves' types.
std::string NamesIn(const std::vector<Field>& fields) {
  std::string names;
  for (const Field& field : fields) {
    names += fmt::format("{}({})", QuoteName(field.name), NamesIn(field.type.children()));
  }
  return names;
}

// One of the different schemas among some files.
struct StoredSchema {
  std::size_t first_file = 0;
  std::vector<Field> columns;
  bool has_events = false;
  std::map<std::string, std::string> time_units;
};

// Parses a schema only when it first meets its bytes. Safe to share between threads.
class SchemaCollector {
 public:
  SchemaCollector(const TableContext& context, const Listing& files, FileFormat format,
                  NullColumns nulls)
      : context_(context), files_(files), format_(format), nulls_(nulls) {}

  // In the order of their first files.
  std::vector<StoredSchema> Collect() {
    ForEachFile(context_, files_, [&](std::size_t index, InputFile& file) { Add(index, file); });
    auto schemas = Transformed(schemas_, [](const auto& keyed) { return keyed.second; });
    std::ranges::sort(schemas, {}, &StoredSchema::first_file);
    return schemas;
  }

 private:
  void Add(std::size_t index, InputFile& file) {
    std::optional<std::string> key;
    if (format_ == FileFormat::kOrc) {
      key = OrcSchemaBytes(file);
    } else if (format_ == FileFormat::kParquet && nulls_ != NullColumns::kVoidIfEmpty) {
      key = ParquetSchemaBytes(file);  // Which columns are empty is not in these bytes.
    }
    if (key && AddIfKnown(*key, index)) {
      return;
    }
    StoredSchema schema = Parse(index, file);
    if (!key) {
      key = fmt::format("{}{}{}", schema.has_events, NamesIn(schema.columns),
                        Type::Struct(schema.columns).ToString());
      for (const auto& [name, unit] : schema.time_units) {
        *key += QuoteName(name) + unit;
      }
    }
    const std::scoped_lock lock(mutex_);
    StoredSchema& kept = schemas_.try_emplace(*std::move(key), std::move(schema)).first->second;
    kept.first_file = std::min(kept.first_file, index);
  }

  bool AddIfKnown(const std::string& key, std::size_t index) {
    const std::scoped_lock lock(mutex_);
    const auto found = schemas_.find(key);
    if (found == schemas_.end()) {
      return false;
    }
    found->second.first_file = std::min(found->second.first_file, index);
    return true;
  }

  StoredSchema Parse(std::size_t index, InputFile& file) const {
    RequireFormat(file, format_, files_[0]);
    if (format_ == FileFormat::kParquet) {
      return {.first_file = index,
              .columns = ParquetColumns(file, context_.settings, nulls_),
              .time_units = ParquetTimeUnits(file, nulls_)};
    }
    if (format_ == FileFormat::kAvro) {
      return {.first_file = index,
              .columns = DriverFor(format_).StoredColumns(file, context_.settings),
              .time_units = avro::TimeUnitsIn(file)};
    }
    const OrcFileFacts facts = InspectOrcFile(file);
    return {index, facts.is_event_file ? facts.columns.back().type.children() : facts.columns,
            facts.is_event_file};
  }

  const TableContext& context_;
  const Listing& files_;
  const FileFormat format_;
  const NullColumns nulls_;
  std::mutex mutex_;
  std::unordered_map<std::string, StoredSchema> schemas_;
};

// Gives the later of two fields with one name another. `twins` gets the first such pair.
Type WithoutTwins(const Type& type, std::optional<std::string>& twins) {
  if (type.kind() == TypeKind::kArray) {
    return Type::Array(WithoutTwins(type.element(), twins));
  }
  if (type.kind() == TypeKind::kMap) {
    return Type::Map(type.map_key(), WithoutTwins(type.map_value(), twins));
  }
  if (type.kind() != TypeKind::kStruct) {
    return type;
  }
  std::vector<Field> fields = type.children();
  std::map<std::string, std::size_t> places;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    places.try_emplace(ToLower(fields[i].name), i);
  }
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const std::string name = fields[i].name;
    if (const std::size_t first = places.at(ToLower(name)); first != i && !twins) {
      twins = QuoteName(fields[first].name) + " and " + QuoteName(name);
    }
    for (int number = 2; places.try_emplace(ToLower(fields[i].name), i).first->second != i;
         ++number) {
      fields[i].name = fmt::format("{}_{}", name, number);
    }
    fields[i].type = WithoutTwins(fields[i].type, twins);
  }
  return Type::Struct(std::move(fields));
}

// Returns whether there were any, so that the files must be read by position.
bool RenameTwins(const Listing& files, std::vector<StoredSchema>& schemas, Twins rule) {
  const std::string first_names = NamesIn(schemas[0].columns);
  const bool are_alike = std::ranges::all_of(
      schemas, [&](const StoredSchema& one) { return NamesIn(one.columns) == first_names; });
  std::optional<std::string> twins;
  for (StoredSchema& schema : schemas) {
    schema.columns = WithoutTwins(Type::Struct(std::move(schema.columns)), twins).children();
    if (twins && (rule == Twins::kRefuse || !are_alike)) {
      throw Error(ErrorCode::kDuplicateColumn,
                  fmt::format("{} has {}, whose names are the same to HiveQL",
                              files[schema.first_file].path, *twins),
                  "skep import copies both into a table, from files that all have the same names.");
    }
  }
  return twins.has_value();
}

// Hive has no type for these, so a column shows their bare counts.
void RefuseMixedUnits(const Listing& files, const std::vector<StoredSchema>& schemas) {
  std::map<std::string, const StoredSchema*> firsts;
  for (const StoredSchema& schema : schemas) {
    for (const auto& [name, unit] : schema.time_units) {
      const StoredSchema& first = *firsts.try_emplace(name, &schema).first->second;
      if (first.time_units.at(name) != unit) {
        throw Error(ErrorCode::kColumnMismatch,
                    fmt::format("column {} is {} in {}, and {} in {}", name, unit,
                                files[schema.first_file].path, first.time_units.at(name),
                                files[first.first_file].path),
                    "It is read as a count, so write the files with one unit, or keep them apart.");
      }
    }
  }
}

ColumnUnion Unite(const Listing& files, FileFormat format,
                  const std::vector<StoredSchema>& schemas) {
  RefuseMixedUnits(files, schemas);
  ColumnUnion all;
  for (const StoredSchema& schema : schemas) {
    if (!DriverFor(format).HasPlaceholderNames(schema.columns)) {
      all.Add(files[schema.first_file].path, schema.columns);
    }
  }
  for (const StoredSchema& schema : schemas) {
    if (DriverFor(format).HasPlaceholderNames(schema.columns)) {
      all.AddByPosition(files[schema.first_file].path, schema.columns);
    }
  }
  return all;
}

// pandas and DuckDB write a column that has no values as one of numbers. Only the statistics tell,
// which takes the whole footer of every file, so this is the second try.
ColumnUnion UniteByValues(const TableContext& context, const Listing& files,
                          const std::vector<StoredSchema>& declared, Twins twins) {
  std::vector<StoredSchema> filled =
      SchemaCollector(context, files, FileFormat::kParquet, NullColumns::kVoidIfEmpty).Collect();
  RenameTwins(files, filled, twins);
  ColumnUnion all = Unite(files, FileFormat::kParquet, filled);
  for (const StoredSchema& schema : declared) {
    all.FillGaps(schema.columns);
  }
  return all;
}

std::set<std::string> NamesLacking(const std::vector<Field>& columns,
                                   const std::vector<StoredSchema>& schemas) {
  std::unordered_map<std::string, std::size_t> counts;
  for (const StoredSchema& schema : schemas) {
    for (const Field& column : schema.columns) {
      ++counts[ToLower(column.name)];
    }
  }
  std::set<std::string> lacking;
  for (const Field& column : columns) {
    if (counts[column.name] < schemas.size()) {
      lacking.insert(column.name);
    }
  }
  return lacking;
}

}  // namespace

FileFormat FormatOfFiles(const TableContext& context, const Listing& files) {
  const FileFormat format = FormatByHead(*context.fs.Open(files[0].path));
  ForEachFile(context, files, [&](std::size_t /*index*/, InputFile& file) {
    RequireFormat(file, format, files[0]);
  });
  return format;
}

FileDescription DescribeFiles(const TableContext& context, const Listing& files, Twins twins) {
  const FileFormat format = FormatByHead(*context.fs.Open(files[0].path));
  FileDescription description{format};
  if (format == FileFormat::kText) {
    return description;
  }
  std::vector<StoredSchema> schemas =
      SchemaCollector(context, files, format, NullColumns::kAsVoid).Collect();
  if (RenameTwins(files, schemas, twins)) {
    description.properties = PositionalReading();
  }
  try {
    description.columns = Unite(files, format, schemas).Columns();
  } catch (const Error&) {
    if (format != FileFormat::kParquet) {
      throw;
    }
    description.columns = UniteByValues(context, files, schemas, twins).Columns();
  }
  description.lacking = NamesLacking(description.columns, schemas);
  description.has_events = std::ranges::any_of(schemas, &StoredSchema::has_events);
  return description;
}

}  // namespace skep
