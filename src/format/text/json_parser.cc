// Reading for the JSON SerDes: an object on each line.

#include <fmt/format.h>

#include "base/strings.h"
#include "format/text/json_values.h"

namespace skep::text {
namespace {

class JsonParser final : public RowParser {
 public:
  explicit JsonParser(ParserContext context)
      : context_(context),
        schema_(context.options.schema),
        openx_(context.dialect.serde == TextSerde::kOpenXJson),
        takes_blank_lines_(openx_ || IsTrue(schema_.properties, "text.null.empty.line")),
        takes_malformed_lines_(openx_ && IsTrue(schema_.properties, "ignore.malformed.json")),
        keys_(schema_.columns, {}, schema_) {
    columns_.reserve(context.options.projection.size());
    for (const std::size_t column : context.options.projection) {
      const Field& field = schema_.columns[column];
      columns_.emplace_back(context, document_, column, field.type, FieldPath{field.name});
    }
  }

  void Parse(const LineSplitter& lines, ColumnWriters out, std::size_t first_row) override {
    for (std::size_t row = 0; row < lines.rows(); ++row) {
      FindColumns(lines.line(row), row);
      for (std::size_t i = 0; i < out.size(); ++i) {
        columns_[i].Set(keys_.value(context_.options.projection[i]), row, *out[i], first_row + row);
      }
    }
  }

 private:
  void FindColumns(std::string_view line, std::size_t row) {
    constexpr JsonDocument::Node kRoot = JsonDocument::kRoot;
    const bool parsed = document_.Parse(line);
    if (parsed && document_.IsObject(kRoot)) {
      if (!keys_.Match(document_, kRoot) && document_.After(kRoot) > kRoot + 1) {
        context_.inspector.Note({Cause::kUnknownKeys}, row, line);
      }
    } else if (parsed && openx_ && document_.IsArray(kRoot)) {
      keys_.MatchElements(document_, kRoot);
    } else {
      return PassOver(line, row);
    }
    if (document_.rest().find_first_not_of(" \t,") != std::string_view::npos) {
      context_.inspector.Note({Cause::kTrailingText}, row, line);
    }
  }

  // Makes a row of NULLs, if the SerDe does.
  void PassOver(std::string_view line, std::size_t row) {
    const bool blank = Trim(line).empty();
    if (blank && !takes_blank_lines_) {
      throw BadLine(row, fmt::format("is blank, and {} takes a JSON object", schema_.table),
                    Remedy("", "'text.null.empty.line'='true'"));
    }
    if (!blank && !takes_malformed_lines_) {
      const std::string serde = fmt::format("SERDE '{}' WITH ", JavaClassOf(TextSerde::kOpenXJson));
      const bool wide = line.find('\0') != std::string_view::npos;
      throw BadLine(
          row,
          fmt::format("is not a JSON object, which {} takes: {}", schema_.table, QuoteSample(line)),
          wide ? "If the file is UTF-16, set the SerDe property 'serialization.encoding'='UTF-16'."
               : "Each object must be on one line; skep import also reads arrays and indented "
                 "JSON. " +
                     Remedy(openx_ ? "" : serde, "'ignore.malformed.json'='true'"));
    }
    if (!line.empty()) {
      context_.inspector.Note({blank ? Cause::kBlankLine : Cause::kMalformedJson}, row, line);
    }
    keys_.Clear();
  }

  std::string Remedy(std::string_view serde, std::string_view property) const {
    return fmt::format("To read such lines as NULLs: ALTER TABLE {} SET {}SERDEPROPERTIES ({});",
                       schema_.table, serde, property);
  }

  const ParserContext context_;
  const FileSchema& schema_;
  const bool openx_;
  const bool takes_blank_lines_;
  const bool takes_malformed_lines_;
  JsonDocument document_{JsonDocument::Numbers::kAlsoNonFinite};
  JsonKeys keys_;
  std::vector<JsonValues> columns_;
};

}  // namespace

std::unique_ptr<RowParser> MakeJsonParser(ParserContext context) {
  return std::make_unique<JsonParser>(context);
}

}  // namespace skep::text
