// Writing for the JSON SerDes: an object on each line, with no spaces.

#include <fmt/format.h>

#include "format/text/json_keys.h"
#include "format/text/line_encoder.h"
#include "functions/letters.h"
#include "types/decimal.h"
#include "types/value_text.h"

namespace skep::text {
namespace {

class JsonEncoder final : public LineEncoder {
 public:
  JsonEncoder(const FileSchema& schema, const Dialect& dialect)
      : schema_(schema),
        dialect_(dialect),
        omits_nulls_(schema.serde == TextSerde::kOpenXJson &&
                     !IsTrue(schema.properties, "explicit.null")),
        lowers_keys_(LowersJsonKeys(schema) && !dialect.is_export),
        columns_(MakeMembers(schema.columns)) {}

  std::optional<Misfit> Encode(const Batch& batch, EncodedLines& lines) const override {
    Output output{lines.text};
    for (std::size_t row = 0; row < batch.rows; ++row) {
      AppendObject(columns_, batch.columns, row, output);
      lines.End();
    }
    return output.misfit;
  }

 private:
  struct Output {
    std::string& text;
    std::optional<Misfit> misfit;
  };

  struct Member {
    std::string label;  // The key in quotes, and a colon.
    std::vector<Member> members;
  };

  std::vector<Member> MakeMembers(const std::vector<Field>& fields) const {
    std::vector<Member> members(fields.size());
    for (std::size_t i = 0; i < fields.size(); ++i) {
      AppendJsonString(members[i].label, JsonKeyOf(fields[i], schema_));
      members[i].label += ':';
      members[i].members = MakeMembers(fields[i].type.children());
    }
    return members;
  }

  void AppendObject(const std::vector<Member>& members, const std::vector<ColumnView>& columns,
                    std::size_t row, Output& output) const {
    std::string& out = output.text;
    out += '{';
    const std::size_t begin = out.size();
    for (std::size_t i = 0; i < members.size(); ++i) {
      if (!omits_nulls_ || !columns[i].IsNull(row)) {
        out += out.size() > begin ? "," : "";
        out += members[i].label;
        AppendValue(members[i], columns[i], row, output);
      }
    }
    out += '}';
  }

  void AppendValue(const Member& member, const ColumnView& column, std::size_t row,
                   Output& output) const {
    const TypeKind kind = column.type.kind();
    if (column.IsNull(row) || kind == TypeKind::kVoid) {
      output.text += "null";
    } else if (kind == TypeKind::kStruct) {
      AppendObject(member.members, column.children, row, output);
    } else if (column.type.IsNested()) {
      AppendList(member.members[0], column, row, output);
    } else if (kind == TypeKind::kString) {
      AppendJsonString(output.text, column.Get<std::string_view>(row));
    } else if (column.type.IsNumeric() || kind == TypeKind::kBoolean) {
      AppendPlain(column, row, output.text);
    } else {
      AppendAsString(column, row, output);
    }
  }

  void AppendList(const Member& element, const ColumnView& column, std::size_t row,
                  Output& output) const {
    std::string& out = output.text;
    const bool map = column.type.kind() == TypeKind::kMap;
    const ColumnView& elements = column.children[0];
    const auto list = column.Get<ListEntry>(row);
    out += map ? '{' : '[';
    for (std::size_t at = list.offset; at < list.offset + list.length; ++at) {
      out += at > list.offset ? "," : "";
      if (map) {
        AppendMapKey(elements.children[0], at, output);
        out += ':';
        AppendValue(element.members[1], elements.children[1], at, output);
      } else {
        AppendValue(element, elements, at, output);
      }
    }
    out += map ? '}' : ']';
  }

  void AppendMapKey(const ColumnView& keys, std::size_t row, Output& output) const {
    AppendAsString(keys, row, output);
    if (keys.IsNull(row)) {
      Note(output, "a map with a NULL key, which JSON cannot spell", "Leave such entries out.");
    } else if (lowers_keys_ && keys.type.IsText()) {
      const auto key = keys.Get<std::string_view>(row);
      if (JavaLowerCase(key) != key) {
        Note(output, "map keys with capital letters, which its SerDe reads in lower case",
             "Set the SerDe property 'case.insensitive'='false' and write again.");
      }
    }
  }

  void AppendAsString(const ColumnView& column, std::size_t row, Output& output) const {
    std::string text;
    AppendPlain(column, row, text);
    AppendJsonString(output.text, text);
    if (column.type.kind() == TypeKind::kTimestamp && !column.IsNull(row) &&
        IsMisreadTimestamp(dialect_, text, column.Get<Int128>(row))) {
      Note(output, "timestamps that its timestamp.formats reads as other times",
           "Take that pattern out of timestamp.formats, or write strings in its form.");
    }
  }

  void Note(Output& output, std::string_view what, const char* remedy) const {
    if (!output.misfit) {
      output.misfit = {fmt::format("values written to {} hold {}", schema_.table, what), remedy};
    }
  }

  void AppendPlain(const ColumnView& column, std::size_t row, std::string& out) const {
    const TypeKind kind = column.IsNull(row) ? TypeKind::kVoid : column.type.kind();
    if (kind == TypeKind::kDecimal) {
      AppendTrimmedDecimal(out, column.GetInteger(row), column.type.scale());
    } else if (kind == TypeKind::kBinary && dialect_.base64_json) {
      AppendBase64(out, column.Get<std::string_view>(row));
    } else if (kind == TypeKind::kBinary) {
      out += column.Get<std::string_view>(row);
    } else {
      AppendDisplayText(out, column, row, dialect_.zone);
    }
  }

  const FileSchema& schema_;
  const Dialect& dialect_;
  const bool omits_nulls_;
  const bool lowers_keys_;
  const std::vector<Member> columns_;
};

}  // namespace

std::unique_ptr<LineEncoder> MakeJsonEncoder(const FileSchema& schema, const Dialect& dialect) {
  return std::make_unique<JsonEncoder>(schema, dialect);
}

}  // namespace skep::text
