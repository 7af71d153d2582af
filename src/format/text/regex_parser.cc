// Reading for the two RegexSerDes: a group for each column.

#include <fmt/format.h>

#include "base/strings.h"
#include "format/text/java_values.h"
#include "format/text/row_parser.h"
#include "functions/regex.h"

namespace skep::text {
namespace {

class RegexParser final : public RowParser {
 public:
  explicit RegexParser(ParserContext context)
      : context_(context), regex_(context.dialect.line_pattern) {
    const FileSchema& schema = context.options.schema;
    if (context.dialect.line_pattern.empty()) {
      throw Error(ErrorCode::kInvalid, schema.table + " has no SerDe property input.regex");
    }
    if (context.dialect.serde == TextSerde::kRegex &&
        regex_.group_count() != std::ssize(schema.columns)) {
      throw Error(ErrorCode::kInvalid,
                  fmt::format("the input.regex of {} has {} for {}", schema.table,
                              Counted(regex_.group_count(), "group"),
                              Counted(std::ssize(schema.columns), "column")),
                  "Give each column one group, and write other groups as (?:...).");
    }
  }

  void Parse(const LineSplitter& lines, ColumnWriters out, std::size_t first_row) override {
    for (std::size_t row = 0; row < lines.rows() && !out.empty(); ++row) {
      const std::string_view line = lines.line(row);
      const bool matches = regex_.Find(line);
      if (!matches) {
        context_.inspector.Note({line.empty() ? Cause::kBlankLine : Cause::kUnmatchedLine}, row,
                                line);
      }
      for (std::size_t i = 0; i < out.size(); ++i) {
        if (matches) {
          SetGroup(context_.options.projection[i], row, *out[i], first_row + row);
        } else {
          out[i]->SetNull(first_row + row);
        }
      }
    }
  }

 private:
  void SetGroup(std::size_t column, std::size_t row, ColumnWriter& out, std::size_t out_row) {
    const int number = static_cast<int>(column) + 1;
    const std::optional<std::string_view> group =
        number <= regex_.group_count() ? regex_.Group(number) : std::nullopt;
    if (!group) {
      // Java's Boolean.valueOf takes null for false.
      return out.type().kind() == TypeKind::kBoolean ? out.Set(out_row, false)
                                                     : out.SetNull(out_row);
    }
    context_.inspector.CheckEncoding(column, row, *group);
    const Fidelity fidelity = SetJavaValue(*group, context_.dialect, out, out_row);
    if (fidelity != Fidelity::kFaithful && !group->empty()) {
      const Cause cause = fidelity == Fidelity::kAltered ? Cause::kAlteredValue : Cause::kBadValue;
      context_.inspector.Note({cause, column}, row, *group, out.type());
    }
  }

  const ParserContext context_;
  Regex regex_;
};

}  // namespace

std::unique_ptr<RowParser> MakeRegexParser(ParserContext context) {
  return std::make_unique<RegexParser>(context);
}

}  // namespace skep::text
