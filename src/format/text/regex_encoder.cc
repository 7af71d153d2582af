// Writing for contrib's RegexSerDe, through output.format.string.

#include <algorithm>

#include <fmt/format.h>

#include "base/strings.h"
#include "format/text/line_encoder.h"
#include "functions/regex.h"
#include "skep/error.h"
#include "types/utf8.h"

namespace skep::text {
namespace {

// Text, and then perhaps a column.
struct FormatPart {
  std::string text;
  std::optional<std::size_t> column;
  bool pads_right = false;
  std::size_t width = 0;
  std::optional<std::size_t> most_characters;
};

// Every column is a string, so of Java's conversions only %s applies.
std::vector<FormatPart> ParseOutputFormat(std::string_view format, const FileSchema& schema) {
  Regex conversion(R"(%(?:%|(?:([1-9]\d{0,4})\$)?(-?)(\d{0,5})(?:\.(\d{1,5}))?s)|(%))");
  std::vector<FormatPart> parts;
  std::size_t next_column = 0;
  std::string_view rest = format;
  while (conversion.Find(rest)) {
    const std::string_view whole = *conversion.Group(0);
    FormatPart& part = parts.emplace_back(std::string(rest.data(), whole.data()));
    rest.remove_prefix(part.text.size() + whole.size());
    const auto number = [&](int group) { return ParseInt64(conversion.Group(group).value_or("")); };
    if (whole == "%%") {
      part.text += '%';
      continue;
    }
    part.column = number(1) ? *number(1) - 1 : next_column++;
    part.pads_right = conversion.Group(2) == "-";
    part.width = number(3).value_or(0);
    part.most_characters = number(4);
    if (conversion.Group(5) || part.column >= schema.columns.size()) {
      throw Error(
          ErrorCode::kInvalid,
          fmt::format("the output.format.string of {} does not fit its {}: {}", schema.table,
                      Counted(std::ssize(schema.columns), "column"), QuoteString(format)),
          "Write %1$s for the first column, %2$s for the second, and %% for a percent sign.");
    }
  }
  parts.emplace_back(std::string(rest));
  return parts;
}

class RegexEncoder final : public LineEncoder {
 public:
  RegexEncoder(const FileSchema& schema, const Dialect& dialect, std::string_view format)
      : schema_(schema),
        is_export_(dialect.is_export),
        line_ends_(dialect.LineEnds()),
        parts_(ParseOutputFormat(format, schema)),
        regex_(dialect.line_pattern) {}

  std::optional<Misfit> Encode(const Batch& batch, EncodedLines& lines) const override {
    std::string& out = lines.text;
    Regex regex(regex_);
    bool reads_back = true;
    for (std::size_t row = 0; row < batch.rows; ++row) {
      const std::size_t begin = out.size();
      for (const FormatPart& part : parts_) {
        out += part.text;
        if (part.column) {
          AppendColumn(part, batch.columns[*part.column], row, out);
        }
      }
      reads_back = reads_back && ReadsBack(regex, std::string_view(out).substr(begin), batch, row);
      lines.End();
    }
    if (reads_back || is_export_) {
      return std::nullopt;
    }
    return Misfit{
        fmt::format("rows of {} will not read back as they were written: its input.regex does not "
                    "find their values in what its output.format.string makes of them",
                    schema_.table),
        "NULL is written as 'null', and a line break ends the row. Change the two properties, or "
        "store the table as ORC or Parquet."};
  }

 private:
  static void AppendColumn(const FormatPart& part, const ColumnView& column, std::size_t row,
                           std::string& out) {
    std::string_view value = column.IsNull(row) ? "null" : column.Get<std::string_view>(row);
    if (part.most_characters) {
      value = FirstCharacters(value, *part.most_characters);
    }
    const std::size_t padding = part.width - std::min(part.width, CountCharacters(value));
    out.append(part.pads_right ? 0 : padding, ' ');
    out += value;
    out.append(part.pads_right ? padding : 0, ' ');
  }

  bool ReadsBack(Regex& regex, std::string_view line, const Batch& batch, std::size_t row) const {
    if (line.find_first_of(line_ends_) != std::string_view::npos || !regex.Find(line)) {
      return false;
    }
    for (int group = 1; group <= std::ssize(batch.columns); ++group) {
      const ColumnView& column = batch.columns[group - 1];
      const auto read = group <= regex.group_count() ? regex.Group(group) : std::nullopt;
      if (column.IsNull(row) ? read.has_value() : read != column.Get<std::string_view>(row)) {
        return false;
      }
    }
    return true;
  }

  const FileSchema& schema_;
  const bool is_export_;
  const std::string_view line_ends_;
  const std::vector<FormatPart> parts_;
  const Regex regex_;
};

}  // namespace

std::unique_ptr<LineEncoder> MakeRegexEncoder(const FileSchema& schema, const Dialect& dialect) {
  const std::optional<std::string> format = FindProperty(schema.properties, "output.format.string");
  if (dialect.serde != TextSerde::kContribRegex || !format) {
    throw Error(ErrorCode::kInvalid,
                fmt::format("cannot write to {}, whose RegexSerDe only reads", schema.table),
                fmt::format("Use LOAD DATA, or the SerDe {} with an output.format.string.",
                            JavaClassOf(TextSerde::kContribRegex)));
  }
  return std::make_unique<RegexEncoder>(schema, dialect, *format);
}

}  // namespace skep::text
