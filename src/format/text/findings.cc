#include "format/text/findings.h"

#include <algorithm>
#include <array>
#include <tuple>

#include <fmt/format.h>

#include "base/strings.h"
#include "format/narrowing.h"
#include "format/text/java_values.h"
#include "types/datetime.h"
#include "types/decimal.h"
#include "types/utf8.h"
#include "types/value_text.h"

namespace skep::text {
namespace {

constexpr std::size_t kMaxColumnsShown = 3;
constexpr std::size_t kMaxSampleLength = 40;

std::string Place(const Finding& finding) {
  return finding.line ? fmt::format("{} line {}", finding.path, *finding.line)
                      : fmt::format("{} after byte {}", finding.path, finding.range_offset);
}

// Quoted only where it has to be, to keep the statements short.
std::string Name(const Field& column) {
  const bool plain = std::ranges::all_of(column.name, [](char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9') || letter == '_';
  });
  return plain && !column.name.starts_with('_') ? column.name : QuoteName(column.name);
}

// Words one finding.
class Describer {
 public:
  Describer(const FileSchema& schema, const Dialect& dialect, const Oddity& oddity,
            const Finding& found)
      : schema_(schema),
        dialect_(dialect),
        cause_(oddity.cause),
        column_(schema.columns[oddity.column]),
        found_(found) {}

  std::string Describe() const {
    switch (cause_) {
      case Cause::kWideEncoding:
        return fmt::format("The encoding seems to be UTF-16 in {}, first {}. To read it: {}",
                           Counted(found_.count, "file"), found_.path,
                           SetSerde("serialization.encoding", "UTF-16"));
      case Cause::kSeparator:
        return DescribeSeparator();
      case Cause::kTitle:
        return fmt::format(
            "Title rows and the header below them were read as data in {}, first at {}: {}. To "
            "skip them in each file: {}",
            Counted(found_.count, "file"), Place(found_), QuoteSample(found_.sample), SkipLines());
      case Cause::kHeader:
        return Lines("header line", "read as data") +
               " To skip the header of each file: " + SkipLines();
      case Cause::kInnerHeader:
        return DescribeInnerHeaders();
      case Cause::kBlankLine:
        // In delimited text the first field of a blank line is there, and empty.
        return fmt::format(
            "{}, first at {}. Each is a row of NULLs; to leave them out, filter with WHERE {} IS "
            "NOT NULL.",
            Counted(found_.count, "blank line"), Place(found_),
            Name(schema_.columns[dialect_.IsLazy() ? 1 : 0]));
      case Cause::kEmptyRow:
        return fmt::format(
            "{} with nothing but separators, first at {}. Spreadsheets save blank rows so. Each "
            "is a row of NULLs and empty strings; skep import leaves them out.",
            Counted(found_.count, "line"), Place(found_));
      case Cause::kUnmatchedLine:
        return Lines("line", "did not match input.regex") +
               " Each is a row of NULLs. The pattern must match the whole line, and its "
               "backslashes are doubled in HiveQL.";
      case Cause::kMalformedJson:
        return Lines("line", "held no JSON object") + " Each is a row of NULLs.";
      case Cause::kUnknownKeys:
        return Lines("line", "had no key that names a column") +
               " Each is a row of NULLs. Name the columns as the keys are named.";
      case Cause::kTrailingText:
        return Lines("line", "went on after the JSON object") +
               " That text is ignored. Put each object on a line of its own, or use skep import.";
      case Cause::kSurplus:
        return Lines("line", "held more than the columns take") +
               " Add a column or field for it, or widen the type that cuts it short.";
      case Cause::kOpenQuote:
        return Values("had a quote that its line does not close") +
               ". It and the columns after it are NULL. A value cannot span lines in a table; "
               "skep import reads such files.";
      case Cause::kQuotes:
        return fmt::format(
            "{}. Quotes mean nothing in delimited text: they stay, and a separator inside them "
            "splits the value. Use skep import, or ALTER TABLE {} SET SERDE '{}' WITH "
            "SERDEPROPERTIES ('separatorChar'={});",
            Values("had quotes"), schema_.table, JavaClassOf(TextSerde::kCsv),
            QuoteString(dialect_.field_separator));
      case Cause::kLostEscape:
        return fmt::format("{}. OpenCSVSerde drops its escape character. To have none: {}",
                           Values("lost a " + QuoteString(dialect_.csv.read_escape)),
                           SetSerde("escapeChar", std::string(1, '\0')));
      case Cause::kEncoding:
        return fmt::format("{}. If the files have another encoding, name it, as in: {}",
                           Values("had bytes that are not " + dialect_.charset.name()),
                           SetSerde("serialization.encoding",
                                    dialect_.charset.IsUtf8() ? "windows-1252" : "UTF-8"));
      case Cause::kAlteredValue:
        return fmt::format("{}. {}", Values("changed"), AdviseOnAlteredValue());
      default:
        return fmt::format("{} is not a valid {}. {}", Values("became NULL"),
                           ToUpper(found_.type.ToString()), AdviseOnBadValue());
    }
  }

 private:
  std::string Lines(std::string_view noun, std::string_view what) const {
    return fmt::format("{} {}, first at {}: {}.", Counted(found_.count, noun), what, Place(found_),
                       QuoteSample(found_.sample));
  }

  std::string Values(std::string_view what) const {
    return fmt::format("{} of column {} {}, first at {}: {}", Counted(found_.count, "value"),
                       column_.name, what, Place(found_), QuoteSample(found_.sample));
  }

  std::string SetSerde(std::string_view key, std::string_view value) const {
    return fmt::format("ALTER TABLE {} SET SERDEPROPERTIES ('{}'={});", schema_.table, key,
                       QuoteString(value));
  }

  // The finding's row is the header's.
  std::string SkipLines() const {
    return fmt::format("ALTER TABLE {} SET TBLPROPERTIES ('skip.header.line.count'='{}');",
                       schema_.table, dialect_.header_lines + found_.row + 1);
  }

  std::string ChangeTo(std::string_view why, std::string_view type) const {
    if (column_.type.IsNested()) {
      return fmt::format("{}. {} that member as {}.", why,
                         dialect_.IsLazy() ? "Check the separators, or declare" : "Declare", type);
    }
    return fmt::format("{0}. To keep the values: {4}ALTER TABLE {1} CHANGE {2} {2} {3};", why,
                       schema_.table, Name(column_), type,
                       type == "TIMESTAMP" ? kAllowAnyTypeChange : "");
  }

  std::string DescribeSeparator() const {
    return fmt::format(
        "Fields seem to be separated by {}, not {}, in {}, first {}, so columns are NULL. To split "
        "them: {}",
        QuoteString(found_.sample), QuoteString(dialect_.field_separator),
        Counted(found_.count, "file"), Place(found_),
        SetSerde(dialect_.IsLazy() ? "field.delim" : "separatorChar", found_.sample));
  }

  std::string DescribeInnerHeaders() const {
    const auto typed = std::ranges::find_if(
        schema_.columns, [](const Field& column) { return column.type.IsNumeric(); });
    return fmt::format(
        "{} skip.header.line.count does not reach those: load the files apart, or filter with "
        "WHERE {} IS NOT NULL.",
        Lines("header line", "in the middle of a file"),
        typed == schema_.columns.end() ? "<a column that is not text>" : Name(*typed));
  }

  // A type that holds the sample as well as the column's other values.
  std::string WiderNumber() const {
    const std::optional<ExactDecimal> exact = ParseExactDecimal(Trim(found_.sample));
    const std::optional<Type> wider =
        exact ? WiderStoredType(found_.type, exact->type) : std::nullopt;
    if (!wider) {
      return "DOUBLE";
    }
    // Other values may be larger than the sample, and digits are free up to the storage's width.
    const bool is_narrow = wider->precision() <= Type::kMaxNarrowPrecision;
    return fmt::format("DECIMAL({},{})",
                       is_narrow ? Type::kMaxNarrowPrecision : Type::kMaxPrecision, wider->scale());
  }

  std::string AdviseOnAlteredValue() const {
    if (found_.type.IsInteger()) {
      return ChangeTo("An integer drops what follows the point", "DOUBLE");
    }
    if (found_.type.kind() == TypeKind::kBoolean) {
      return ChangeTo("Whatever is not true is read as false", "STRING");
    }
    if (found_.type.IsText()) {
      return ChangeTo("It is cut to the length of " + ToUpper(found_.type.ToString()), "STRING");
    }
    if (found_.type.kind() == TypeKind::kDecimal) {
      return ChangeTo("It is rounded to the scale of " + ToUpper(found_.type.ToString()),
                      WiderNumber());
    }
    if (found_.type.IsFloating()) {
      return ChangeTo("It is beyond the range of " + ToUpper(found_.type.ToString()),
                      found_.type == TypeKind::kFloat ? "DOUBLE" : "STRING");
    }
    if (IsCutShort(found_.type, found_.sample)) {
      return ChangeTo("A date drops the time of day", "TIMESTAMP");
    }
    return ChangeTo("A date is written as 2024-05-06, and a day or month out of range rolls over",
                    "STRING");
  }

  std::string AdviseOnBadValue() const {
    const std::string_view text = found_.sample;
    if (dialect_.IsLazy() && IsNullWord(text)) {
      return "If that means NULL: " + SetSerde("serialization.null.format", text);
    }
    if (text.starts_with('"') || text.ends_with('"')) {
      return ChangeTo("Quotes mean nothing in delimited text, even around a separator", "STRING");
    }
    if (Trim(text).size() < text.size()) {
      return ChangeTo("Spaces around a value are not allowed", "STRING");
    }
    if (found_.type.IsNumeric()) {
      return AdviseOnNumber(text);
    }
    switch (found_.type.kind()) {
      case TypeKind::kBoolean:
        return text.size() == 1 && std::string_view("tTfF01").find(text) != std::string_view::npos
                   ? "To read t, f, 1 and 0: SET hive.lazysimple.extended_boolean_literal=true;"
                   : ChangeTo("A boolean is true or false", "STRING");
      case TypeKind::kTimestamp:
        if (text.size() <= 10 && ParseDate(text)) {
          return ChangeTo("A timestamp needs a time of day", "DATE");
        }
        [[fallthrough]];
      case TypeKind::kTimestampLocalTz:
        return ChangeTo(
            "A timestamp is written as 2024-05-06 07:08:09[.123], or as timestamp.formats says",
            "STRING");
      case TypeKind::kDate:
        return ChangeTo("A date is written as 2024-05-06", "STRING");
      default:
        return ChangeTo("It is not spelled as Hive spells that type", "STRING");
    }
  }

  std::string AdviseOnNumber(std::string_view text) const {
    if (found_.type.IsInteger() && ParseInt64(text)) {
      return ChangeTo("It is out of range", "BIGINT");
    }
    if (ParseDouble(text)) {
      return ChangeTo(
          "It is too large for the type, or has a fraction or an exponent",
          text.find_first_of("eE") == std::string_view::npos ? WiderNumber() : "DOUBLE");
    }
    return ChangeTo("A number is written as -1234.5, with no decimal comma, grouping or unit",
                    "STRING");
  }

  const FileSchema& schema_;
  const Dialect& dialect_;
  const Cause cause_;
  const Field& column_;
  const Finding& found_;
};

}  // namespace

void MergeFindings(Findings& findings, const Findings& others) {
  for (const auto& [oddity, other] : others) {
    const auto [found, added] = findings.try_emplace(oddity, other);
    Finding& first = found->second;
    if (!added) {
      const std::int64_t total = first.count + other.count;
      if (std::tie(other.path, other.range_offset) < std::tie(first.path, first.range_offset)) {
        first = other;
      }
      first.count = total;
    }
  }
}

std::vector<std::string> Describe(const Findings& findings, const FileSchema& schema,
                                  const Dialect& dialect) {
  std::vector<std::string> lines;
  for (auto next = findings.begin(); next != findings.end();) {
    const Cause cause = next->first.cause;
    std::size_t columns = 0;
    for (; next != findings.end() && next->first.cause == cause; ++next) {
      if (++columns <= kMaxColumnsShown) {
        lines.push_back(Describer(schema, dialect, next->first, next->second).Describe());
      }
    }
    if (columns > kMaxColumnsShown) {
      lines.push_back(fmt::format(
          "{} in {} too.", cause == Cause::kBadValue ? "Values became NULL" : "That happened",
          Counted(static_cast<std::int64_t>(columns - kMaxColumnsShown), "more column")));
    }
  }
  return lines;
}

std::string QuoteSample(std::string_view text) {
  std::string start;
  for (std::size_t i = 0; i < kMaxSampleLength && !text.empty(); ++i) {
    const std::string_view character = TakeCharacter(text);
    start += IsValidUtf8(character) ? character : kReplacementCharacter;
  }
  return QuoteString(start) + (text.empty() ? "" : "...");
}

bool IsNullWord(std::string_view text) {
  constexpr auto kWords = std::to_array<std::string_view>(
      {"null", "na", "n/a", "#n/a", "nan", "none", "nil", "-", "\\N"});
  return std::ranges::any_of(kWords,
                             [&](std::string_view word) { return EqualsIgnoreCase(text, word); });
}

}  // namespace skep::text
