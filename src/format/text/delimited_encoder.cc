// Writing for LazySimpleSerDe and MultiDelimitSerDe.

#include <algorithm>
#include <array>
#include <cctype>

#include <fmt/format.h>

#include "base/strings.h"
#include "format/losses.h"
#include "format/text/line_encoder.h"
#include "types/value_text.h"

namespace skep::text {
namespace {

// Whether a value of a primitive type that is not text can be spelled with `byte`.
bool CanHold(const Type& type, char byte) {
  const std::string_view marks = type.IsNumeric() ? "-." : "-.+/=: _";
  return std::isalnum(static_cast<unsigned char>(byte)) != 0 ||
         marks.find(byte) != std::string_view::npos;
}

// The first value that was written as Hive writes it, and will not read back the same.
struct Mishap {
  enum class Kind {
    kNone,
    kMark,             // It holds `mark`: a separator, a line break or the escape character.
    kSharedSeparator,  // `mark` parts its members, and also ends the value itself.
    kNullText,         // It is spelled as NULL is.
    kBrokenNull,       // It is NULL, whose text holds a separator.
    kLoneEmptyElement,
    kNullKey,
    kBase64,  // Bytes that will be taken for Base64.
    kTimestamp,
  };

  Kind kind = Kind::kNone;
  std::size_t column = 0;
  std::string mark;

  [[gnu::cold]] void Note(Kind its_kind, std::size_t its_column, std::string_view its_mark = {}) {
    if (kind == Kind::kNone) {
      *this = {its_kind, its_column, std::string(its_mark)};
    }
  }
};

class DelimitedEncoder final : public LineEncoder {
 public:
  DelimitedEncoder(const FileSchema& schema, const Dialect& dialect);

  std::optional<Misfit> Encode(const Batch& batch, EncodedLines& lines) const override;

 private:
  enum class Treatment : char { kCopy, kEscape, kDamages };

  // How to write the values at one place in a column's type.
  struct Plan {
    std::size_t column = 0;
    char separator = 0;  // Between its members.
    bool separator_is_shared = false;
    bool null_is_broken = false;
    bool inspect = true;  // False if none of its values can be spelled in a way that needs care.
    bool may_be_misread = false;  // Its text may be parsed as another value of its type.
    std::array<Treatment, 256> treatments{};
    std::vector<Plan> members;
  };

  // The only column of an export is a line that the query has put together itself.
  bool TakesRestOfLine(std::size_t column) const {
    return column + 1 == schema_.columns.size() &&
           (dialect_.last_takes_rest || dialect_.framing == Framing::kCells ||
            (dialect_.is_export && column == 0));
  }
  // `enclosing` has the separators that would end a value here.
  Plan MakePlan(const Type& type, std::size_t column, std::size_t level,
                const std::string& enclosing, bool last_takes_rest) const;
  void AppendValue(const Plan& plan, const ColumnView& column, std::size_t row, std::string& out,
                   Mishap& mishap) const;
  void AppendMembers(const Plan& plan, const ColumnView& column, std::size_t row, std::string& out,
                     Mishap& mishap) const;
  void Protect(const Plan& plan, std::size_t begin, std::string& out, Mishap& mishap) const;
  void AppendMultiDelimited(const Batch& batch, EncodedLines& lines, Mishap& mishap) const;
  void CheckReading(const Plan& plan, const ColumnView& column, std::size_t row,
                    std::string_view text, Mishap& mishap) const;
  std::optional<Misfit> Describe(const Mishap& mishap) const;
  Misfit DescribeMark(const Mishap& mishap, const std::string& subject) const;
  std::string HowToEscape() const;

  const FileSchema& schema_;
  const Dialect& dialect_;
  // The size of the text that no value may have, or npos. An export may spell a value as it does
  // NULL, since no table will read it.
  const std::size_t null_size_;
  std::vector<Plan> plans_;
};

DelimitedEncoder::DelimitedEncoder(const FileSchema& schema, const Dialect& dialect)
    : schema_(schema),
      dialect_(dialect),
      null_size_(dialect.is_export ? std::string::npos : dialect.null_text.size()) {
  const std::vector<Field>& columns = schema.columns;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const bool ends_at_byte = !TakesRestOfLine(i) && dialect.serde == TextSerde::kDelimited;
    plans_.push_back(MakePlan(columns[i].type, i, /*level=*/1,
                              dialect.separators.substr(0, ends_at_byte ? 1 : 0),
                              /*last_takes_rest=*/false));
  }
}

DelimitedEncoder::Plan DelimitedEncoder::MakePlan(const Type& type, std::size_t column,
                                                  std::size_t level, const std::string& enclosing,
                                                  bool last_takes_rest) const {
  Plan plan{.column = column};
  const TypeKind kind = type.kind();
  const std::string ends = enclosing + std::string(dialect_.LineEnds());
  plan.null_is_broken = dialect_.null_text.find_first_of(ends) != std::string::npos ||
                        (dialect_.escape && dialect_.null_text.ends_with(*dialect_.escape));
  if (type.IsNested()) {
    plan.separator = dialect_.separators[level];
    plan.separator_is_shared = ends.find(plan.separator) != std::string::npos;
    last_takes_rest |= kind == TypeKind::kStruct && dialect_.last_takes_rest;
    for (const Field& member : type.children()) {
      const bool open_ended =
          kind == TypeKind::kUnion || (last_takes_rest && &member == &type.children().back());
      // A map's entry is a struct whose second field, the value, takes the rest.
      plan.members.push_back(MakePlan(member.type, column, level + 1,
                                      open_ended ? enclosing : enclosing + plan.separator,
                                      kind == TypeKind::kMap));
    }
    return plan;
  }
  const auto treat = [&](std::string_view bytes, Treatment treatment) {
    for (const char byte : bytes) {
      plan.treatments[static_cast<unsigned char>(byte)] = treatment;
    }
  };
  const std::string marks = dialect_.escape ? enclosing + *dialect_.escape : enclosing;
  treat(marks, Treatment::kDamages);
  const bool escaped = dialect_.escape && type.IsText();  // Hive escapes nothing else.
  if (escaped) {
    for (const char byte : dialect_.separators + *dialect_.escape) {
      // After the escape character, these two letters stand for line breaks.
      treat({&byte, 1}, byte == 'n' || byte == 'r' ? Treatment::kDamages : Treatment::kEscape);
    }
  }
  if (escaped && dialect_.escape_line_breaks) {
    treat("\r\n", Treatment::kEscape);
  } else {
    treat(dialect_.LineEnds(), Treatment::kDamages);
  }
  const auto can_hold = [&](char byte) { return CanHold(type, byte); };
  plan.may_be_misread = (kind == TypeKind::kTimestamp && !dialect_.timestamp_formats.empty()) ||
                        (kind == TypeKind::kBinary && dialect_.serde == TextSerde::kMultiDelimit);
  plan.inspect = type.physical() == Physical::kString || plan.may_be_misread ||
                 std::ranges::any_of(marks, can_hold) ||
                 (!dialect_.null_text.empty() && std::ranges::all_of(dialect_.null_text, can_hold));
  return plan;
}

std::optional<Misfit> DelimitedEncoder::Encode(const Batch& batch, EncodedLines& lines) const {
  Mishap mishap;
  if (plans_.size() > 1 &&
      dialect_.field_separator.find_first_of(dialect_.LineEnds()) != std::string::npos &&
      !dialect_.is_export) {
    mishap.Note(Mishap::Kind::kSharedSeparator, 0, dialect_.field_separator);
  }
  if (dialect_.serde == TextSerde::kMultiDelimit) {
    AppendMultiDelimited(batch, lines, mishap);
    return Describe(mishap);
  }
  const char separator = dialect_.separators[0];
  for (std::size_t row = 0; row < batch.rows; ++row) {
    for (std::size_t i = 0; i < plans_.size(); ++i) {
      AppendValue(plans_[i], batch.columns[i], row, lines.text, mishap);
      i + 1 < plans_.size() ? lines.text.push_back(separator) : lines.End();
    }
  }
  return Describe(mishap);
}

void DelimitedEncoder::AppendMultiDelimited(const Batch& batch, EncodedLines& lines,
                                            Mishap& mishap) const {
  std::string& out = lines.text;
  const std::string& separator = dialect_.field_separator;
  for (std::size_t row = 0; row < batch.rows; ++row) {
    for (std::size_t i = 0; i < plans_.size(); ++i) {
      const std::size_t begin = out.size();
      AppendValue(plans_[i], batch.columns[i], row, out, mishap);
      const std::size_t end = out.size();
      if (i + 1 < plans_.size()) {
        out += separator;
      } else {
        lines.End();
      }
      // The end of a value and the start of the separator can make one too.
      if (out.find(separator, begin) < end && !TakesRestOfLine(i)) {
        mishap.Note(Mishap::Kind::kMark, i, separator);
      }
    }
  }
}

std::optional<Misfit> DelimitedEncoder::Describe(const Mishap& mishap) const {
  if (mishap.kind == Mishap::Kind::kNone) {
    return std::nullopt;
  }
  const std::string subject =
      fmt::format("values of column {} of {}", schema_.columns[mishap.column].name, schema_.table);
  const std::string null_text = QuoteString(dialect_.null_text);
  const auto misfit = [&](std::string_view what, std::string_view remedy) {
    return Misfit{fmt::format("{} {}", subject, what),
                  fmt::format("Use STORED AS ORC or PARQUET, or {}", remedy)};
  };
  switch (mishap.kind) {
    case Mishap::Kind::kSharedSeparator:
      return misfit(fmt::format("are parted by {}, which also ends a line or an outer value, so "
                                "their rows will not read back as they were written",
                                QuoteString(mishap.mark)),
                    "give each level of nesting a separator of its own.");
    case Mishap::Kind::kNullText:
      if (schema_.columns[mishap.column].type.IsNested()) {
        return misfit(fmt::format("hold a string, or a collection such as array(NULL), that is "
                                  "spelled {} and so will read back as NULL",
                                  null_text),
                      "JSONFILE.");
      }
      return misfit(
          fmt::format("are spelled {}, as NULL is, and so will read back as NULL", null_text),
          !dialect_.escape && dialect_.null_text.starts_with('\\')
              ? HowToEscape()
              : "choose another text with NULL DEFINED AS, or write nullif(value, " + null_text +
                    ") if NULL is meant.");
    case Mishap::Kind::kBrokenNull:
      return misfit(fmt::format("are NULL, whose text {} holds a separator, so their rows will not "
                                "read back as they were written",
                                null_text),
                    "choose another text with NULL DEFINED AS.");
    case Mishap::Kind::kLoneEmptyElement:
      return misfit("hold an array of one empty element, which will read back as an empty array",
                    "JSONFILE.");
    case Mishap::Kind::kNullKey:
      return misfit("hold a map with a NULL key, whose entry will not read back",
                    "leave such entries out.");
    case Mishap::Kind::kBase64:
      return misfit("hold bytes that MultiDelimitSerDe will take for Base64 and decode",
                    "write base64(value).");
    case Mishap::Kind::kTimestamp:
      return misfit("will read back as other times, because of timestamp.formats",
                    "take that pattern out of timestamp.formats.");
    default:
      return DescribeMark(mishap, subject);
  }
}

Misfit DelimitedEncoder::DescribeMark(const Mishap& mishap, const std::string& subject) const {
  const bool line_break = mishap.mark == "\n" || mishap.mark == "\r";
  const bool is_escape = dialect_.escape && mishap.mark == std::string(1, *dialect_.escape);
  // If there are escapes already, then the value is of a type that is never escaped.
  const bool escapes_help =
      line_break || (dialect_.serde == TextSerde::kDelimited && !dialect_.escape);
  return {fmt::format("{} hold {}, so their rows will not read back as they were written", subject,
                      line_break ? "a line break"
                                 : (is_escape ? "the escape character " : "the separator ") +
                                       QuoteString(mishap.mark)),
          fmt::format("Use STORED AS ORC or PARQUET{}{}", line_break ? "" : ", or other separators",
                      escapes_help ? ", or " + HowToEscape() : ".")};
}

std::string DelimitedEncoder::HowToEscape() const {
  const std::string escapes =
      fmt::format("'escape.delim'={}, 'serialization.escape.crlf'='true'",
                  QuoteString(std::string(1, dialect_.escape.value_or('\\'))));
  if (!dialect_.is_export && !IsTrue(schema_.properties, kNewTableProperty)) {
    return fmt::format("escape strings and write again: ALTER TABLE {} SET SERDEPROPERTIES ({});",
                       schema_.table, escapes);
  }
  // The clause takes the place of the statement's own, so it must say all that that one did.
  std::string kept;
  for (const auto& [key, value] : schema_.properties) {
    const bool is_spelling =
        key.ends_with(".delim") || key.starts_with("serialization.") || key == "timestamp.formats";
    const bool is_implied = key == "serialization.format" &&
                            (value == "1" || schema_.properties.contains("field.delim"));
    if (is_spelling && !is_implied && key != "escape.delim" && key != "serialization.escape.crlf") {
      kept += fmt::format("{}={}, ", QuoteString(key), QuoteString(value));
    }
  }
  return fmt::format(
      "escape strings with this row format: ROW FORMAT SERDE '{}' WITH SERDEPROPERTIES ({}{})",
      JavaClassOf(dialect_.serde), kept, escapes);
}

void DelimitedEncoder::AppendValue(const Plan& plan, const ColumnView& column, std::size_t row,
                                   std::string& out, Mishap& mishap) const {
  if (column.IsNull(row) || column.type.kind() == TypeKind::kVoid) {
    out += dialect_.null_text;
    if (plan.null_is_broken) [[unlikely]] {
      mishap.Note(Mishap::Kind::kBrokenNull, plan.column);
    }
    return;
  }
  const std::size_t begin = out.size();
  switch (column.type.kind()) {
    case TypeKind::kInt:
      AppendInteger(out, column.Get<std::int32_t>(row));
      break;
    case TypeKind::kBigInt:
      AppendInteger(out, column.Get<std::int64_t>(row));
      break;
    case TypeKind::kString:
    case TypeKind::kVarchar:
      out += column.Get<std::string_view>(row);
      break;
    case TypeKind::kBinary:
      if (dialect_.serde == TextSerde::kMultiDelimit) {
        out += column.Get<std::string_view>(row);
      } else {
        AppendBase64(out, column.Get<std::string_view>(row));
      }
      break;
    case TypeKind::kArray:
    case TypeKind::kMap:
    case TypeKind::kStruct:
    case TypeKind::kUnion:
      AppendMembers(plan, column, row, out, mishap);
      return CheckReading(plan, column, row, std::string_view(out).substr(begin), mishap);
    default:
      AppendDisplayText(out, column, row, dialect_.zone);
  }
  if (plan.inspect) {
    Protect(plan, begin, out, mishap);
    // Two comparisons are all that the usual value pays.
    if (out.size() - begin == null_size_ || plan.may_be_misread) [[unlikely]] {
      CheckReading(plan, column, row, std::string_view(out).substr(begin), mishap);
    }
  }
}

// Notes if `text`, which stays in one piece, will be read as something other than its value.
void DelimitedEncoder::CheckReading(const Plan& plan, const ColumnView& column, std::size_t row,
                                    std::string_view text, Mishap& mishap) const {
  const TypeKind kind = column.type.kind();
  if (text.size() == null_size_ && text == dialect_.null_text) {
    mishap.Note(Mishap::Kind::kNullText, plan.column);
  } else if (text.empty()) {
    if (kind == TypeKind::kArray && !dialect_.is_export && column.Get<ListEntry>(row).length > 0) {
      mishap.Note(Mishap::Kind::kLoneEmptyElement, plan.column);
    }
  } else if (plan.may_be_misread && kind == TypeKind::kBinary) {
    if (!DecodeBase64(text).value_or("").empty()) {
      mishap.Note(Mishap::Kind::kBase64, plan.column);
    }
  } else if (plan.may_be_misread && IsMisreadTimestamp(dialect_, text, column.Get<Int128>(row))) {
    mishap.Note(Mishap::Kind::kTimestamp, plan.column);
  }
}

void DelimitedEncoder::AppendMembers(const Plan& plan, const ColumnView& column, std::size_t row,
                                     std::string& out, Mishap& mishap) const {
  const auto append = [&](bool first, std::size_t member, std::size_t member_row) {
    if (!first) {
      out += plan.separator;
      if (plan.separator_is_shared) [[unlikely]] {
        mishap.Note(Mishap::Kind::kSharedSeparator, plan.column, {&plan.separator, 1});
      }
    }
    AppendValue(plan.members[member], column.children[member], member_row, out, mishap);
  };
  if (column.type.kind() == TypeKind::kUnion) {
    append(true, 0, row);
    append(false, 1 + column.children[0].Get<std::int8_t>(row), row);
  } else if (column.type.kind() == TypeKind::kStruct) {
    for (std::size_t i = 0; i < plan.members.size(); ++i) {
      append(i == 0, i, row);
    }
  } else {
    const auto list = column.Get<ListEntry>(row);
    for (std::size_t i = 0; i < list.length; ++i) {
      append(i == 0, 0, list.offset + i);
      if (column.type.kind() == TypeKind::kMap &&
          column.children[0].children[0].IsNull(list.offset + i)) {
        mishap.Note(Mishap::Kind::kNullKey, plan.column);
      }
    }
  }
}

// Escapes the value that starts at `begin` where it lies, and notes what cannot be escaped.
void DelimitedEncoder::Protect(const Plan& plan, std::size_t begin, std::string& out,
                               Mishap& mishap) const {
  const auto treatment = [&](char byte) {
    return plan.treatments[static_cast<unsigned char>(byte)];
  };
  const std::string_view value = std::string_view(out).substr(begin);
  if (std::ranges::all_of(value, [&](char c) { return treatment(c) == Treatment::kCopy; })) {
    return;
  }
  if (const auto* bad = std::ranges::find(value, Treatment::kDamages, treatment);
      bad != value.end()) {
    mishap.Note(Mishap::Kind::kMark, plan.column, {bad, 1});
  }
  std::size_t from = out.size();
  out.resize(from + std::ranges::count(value, Treatment::kEscape, treatment));
  for (std::size_t to = out.size(); to > from;) {
    const char byte = out[--from];
    out[--to] = byte;
    if (treatment(byte) == Treatment::kEscape) {
      if (byte == '\n' || byte == '\r') {
        out[to] = byte == '\n' ? 'n' : 'r';
      }
      out[--to] = *dialect_.escape;
    }
  }
}

}  // namespace

std::unique_ptr<LineEncoder> MakeDelimitedEncoder(const FileSchema& schema,
                                                  const Dialect& dialect) {
  return std::make_unique<DelimitedEncoder>(schema, dialect);
}

}  // namespace skep::text
