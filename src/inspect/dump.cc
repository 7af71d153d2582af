#include "inspect/dump.h"

#include <cmath>
#include <numeric>

#include <fmt/format.h>

#include "base/transformed.h"
#include "format/orc/orc_files.h"
#include "format/vectors.h"
#include "table/acid/deletes.h"
#include "types/decimal.h"
#include "types/value_text.h"

namespace skep {
namespace {

void AppendJson(std::string& out, const Value& value, const Type& type);

void AppendObject(std::string& out, const std::vector<Value>& values,
                  const std::vector<Field>& fields) {
  out += '{';
  for (std::size_t i = 0; i < fields.size(); ++i) {
    out += i == 0 ? "" : ",";
    AppendJsonString(out, fields[i].name);
    out += ':';
    AppendJson(out, values[i], fields[i].type);
  }
  out += '}';
}

template <class Items, class Append>
void AppendArray(std::string& out, const Items& items, const Append& append) {
  out += '[';
  for (std::size_t i = 0; i < items.size(); ++i) {
    out += i == 0 ? "" : ",";
    append(items[i]);
  }
  out += ']';
}

void AppendJson(std::string& out, const Value& value, const Type& type) {
  if (value.is_null()) {
    out += "null";
    return;
  }
  std::string text;
  switch (type.kind()) {
    case TypeKind::kStruct:
      return AppendObject(out, value.items(), type.children());
    case TypeKind::kArray:
      return AppendArray(out, value.items(),
                         [&](const Value& item) { AppendJson(out, item, type.element()); });
    case TypeKind::kMap:
      return AppendArray(out, value.items(), [&](const Value& entry) {
        AppendObject(out, entry.items(), {{"_key", type.map_key()}, {"_value", type.map_value()}});
      });
    case TypeKind::kUnion: {
      const auto chosen = static_cast<std::size_t>(value.items()[0].int64() + 1);
      return AppendJson(out, value.items()[chosen], type.children()[chosen].type);
    }
    case TypeKind::kBinary:
      return AppendArray(out, value.string(),
                         [&](unsigned char byte) { AppendInteger(out, byte); });
    case TypeKind::kDecimal:
      AppendTrimmedDecimal(text, value.integer(), type.scale());
      return AppendJsonString(out, text);
    case TypeKind::kTimestamp:
      text = DisplayText(value, type);
      return AppendJsonString(out, text.find('.') == std::string::npos ? text + ".0" : text);
    default:
      text = DisplayText(value, type.IsFloating() ? TypeKind::kDouble : type);
      const bool number = type.IsInteger() || (type.IsFloating() && std::isfinite(value.real()));
      if (number || type == TypeKind::kBoolean) {
        out += text;
      } else {
        AppendJsonString(out, text);
      }
  }
}

}  // namespace

void DumpRows(std::unique_ptr<InputFile> file, const TextSink& write) {
  constexpr std::size_t kEventColumns = 5;
  const OrcFileFacts facts = InspectOrcFile(*file);
  if (facts.rows == 0) {
    return;
  }
  const bool events = facts.is_event_file;
  ReadOptions options{
      .schema = {file->path(), events ? facts.columns.back().type.children() : facts.columns},
      .acid_events = events};
  std::vector<Type> types = FieldTypes(options.schema.columns);
  for (std::size_t i = 0; events && i < kEventColumns; ++i) {
    types.push_back(facts.columns[i].type);
  }
  options.projection.resize(types.size());
  std::iota(options.projection.begin(), options.projection.end(), 0);

  const auto scan = OrcDriver().StartScan(std::move(options));
  const ByteRange whole{0, file->size()};
  const auto reader = scan->Open(std::move(file), whole);
  duckdb::DataChunk chunk;
  for (InitializeChunk(chunk, types); reader->Next(chunk); chunk.Reset()) {
    const Batch batch = ViewChunk(chunk, types);
    std::string lines;
    for (std::size_t row = 0; row < batch.rows; ++row) {
      std::vector<Value> values = Transformed(
          batch.columns, [&](const ColumnView& column) { return column.GetValue(row); });
      if (events) {
        std::vector<Value> event(values.end() - kEventColumns, values.end());
        values.resize(values.size() - kEventColumns);
        const bool deletes = event[kOperation] == Value::Integer(kDeleteOperation);
        event.push_back(deletes ? Value() : Value::List(std::move(values)));
        values = std::move(event);
      }
      AppendObject(lines, values, facts.columns);
      lines += '\n';
    }
    write(lines);
  }
}

void DumpFooter(InputFile& file, const TextSink& write) {
  const OrcFileFacts facts = InspectOrcFile(file);
  std::string out = "{\n  \"fileName\": ";
  AppendJsonString(out, file.path());
  out += fmt::format(
      ",\n  \"fileLength\": {},\n  \"numberOfRows\": {},\n  \"compression\": \"{}\",\n  "
      "\"schemaString\": ",
      file.size(), facts.rows, facts.compression);
  AppendJsonString(out, Type::Struct(facts.columns).ToString());
  out += ",\n  \"stripes\": ";
  AppendArray(out, facts.stripes, [&](const OrcStripeFacts& stripe) {
    out += fmt::format("\n    {{\"offset\": {}, \"rowCount\": {}}}", stripe.offset, stripe.rows);
  });
  std::vector<Field> keys;
  std::vector<Value> values;
  for (const auto& [key, value] : facts.user_metadata) {
    keys.push_back({key, TypeKind::kString});
    values.push_back(Value::String(value));
  }
  out += ",\n  \"userMetadata\": ";
  AppendObject(out, values, keys);
  write(out + "\n}\n");
}

}  // namespace skep
