// Avro's container files, decoded and encoded by our own code.

#include "format/avro/avro_format.h"

#include <utility>

#include "base/strings.h"
#include "format/avro/container.h"
#include "format/avro/hive_types.h"

namespace skep {
namespace avro {
namespace {

bool IsAsIcebergWrites(const Schema& type) {
  using enum Schema::Kind;
  const bool is_known =
      type.kind == kUnion    ? type.members.size() == 2 && BranchesWithValues(type).size() == 1
      : type.logical.empty() ? type.kind != kEnum && type.kind != kFixed
                             : type.logical == "date" || type.logical == "decimal";
  return is_known &&
         std::ranges::all_of(type.members,
                             [](const SchemaPtr& one) { return IsAsIcebergWrites(*one); }) &&
         std::ranges::all_of(type.fields,
                             [](const RecordField& one) { return IsAsIcebergWrites(*one.type); });
}

class Avro final : public FormatDriver {
 public:
  std::unique_ptr<FormatScan> StartScan(ReadOptions options) const override {
    return StartAvroScan(std::move(options));
  }

  void CheckWritable(const FileSchema& schema) const override { CheckAvroWritable(schema); }

  std::unique_ptr<FileWriter> Create(std::unique_ptr<OutputFile> file,
                                     const FileSchema& schema) const override {
    return MakeAvroWriter(std::move(file), schema);
  }

  void CheckFile(InputFile& file) const override { StoredColumns(file, {}); }

  std::vector<Field> StoredColumns(InputFile& file, const Settings& /*settings*/) const override {
    return ColumnsOf(*ReadHeader(file).schema, Typing::kFile, SubjectOf(file.path()));
  }

  StoredFields StoredIds(InputFile& file) const override {
    return IcebergFieldsOf(*ReadHeader(file).schema, SubjectOf(file.path()));
  }

  std::optional<std::string> WhyNotForIceberg(InputFile& file) const override {
    return IsAsIcebergWrites(*ReadHeader(file).schema)
               ? std::nullopt
               : std::optional("they have Avro types that Iceberg does not use");
  }

  int PositionalLevels(const FileSchema& schema) const override {
    return IsTrue(schema.properties, kByPositionProperty) ? kEveryLevel : 0;
  }
};

void AddTimeUnits(const Schema& type, const std::string& name,
                  std::map<std::string, std::string>& units) {
  if (type.logical.starts_with("time-")) {
    units[name] = type.logical;
  }
  for (const RecordField& field : type.fields) {
    AddTimeUnits(*field.type, (name.empty() ? "" : name + ".") + ToLower(field.name), units);
  }
  for (const SchemaPtr& member : type.members) {
    AddTimeUnits(*member, name, units);
  }
}

}  // namespace

std::map<std::string, std::string> TimeUnitsIn(InputFile& file) {
  std::map<std::string, std::string> units;
  AddTimeUnits(*ReadHeader(file).schema, "", units);
  return units;
}

}  // namespace avro

const FormatDriver& AvroDriver() {
  static const avro::Avro format;
  return format;
}

}  // namespace skep
