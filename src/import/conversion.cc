#include "import/conversion.h"

#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "base/strings.h"
#include "format/text/findings.h"
#include "format/text/java_values.h"
#include "import/names.h"
#include "import/spelled_numbers.h"
#include "import/spelled_times.h"
#include "types/datetime.h"
#include "types/utf8.h"

namespace skep::importing {
namespace {

// Each of these returns false, and sets nothing, if the type does not hold the value.
bool SetReal(std::string_view text, char mark, ColumnWriter& out, std::size_t row) {
  const std::optional<SpelledNumber> number = ReadNumber(text, mark);
  const std::optional<double> value = number ? number->ToDouble() : ReadNonFinite(text);
  const bool narrow = out.type().kind() == TypeKind::kFloat;
  if (!value || (number && std::isinf(narrow ? static_cast<float>(*value) : *value))) {
    return false;
  }
  narrow ? out.Set(row, static_cast<float>(*value)) : out.Set(row, *value);
  return true;
}

bool SetExact(std::string_view text, char mark, ColumnWriter& out, std::size_t row) {
  const Type& type = out.type();
  const std::optional<SpelledNumber> number = ReadNumber(text, mark);
  const int precision = type.IsInteger() ? Type::kMaxPrecision : type.precision();
  const std::optional<Int128> value =
      number ? number->Unscaled(precision, type.scale()) : std::nullopt;
  if (!value || (type.IsInteger() && !text::FitsInteger(*value, type))) {
    return false;
  }
  out.SetInteger(row, *value);
  return true;
}

bool SetTime(std::string_view text, DateOrder order, ColumnWriter& out, std::size_t row) {
  const std::optional<SpelledTime> time = ReadTime(text, order == DateOrder::kMonthDayYear);
  const std::optional<Int128> value = time ? time->TimestampIn(order) : std::nullopt;
  const bool date = out.type().kind() == TypeKind::kDate;
  if (!value || (date && *value % kNanosPerDay != 0)) {
    return false;
  }
  out.SetInteger(row, date ? *value / kNanosPerDay : *value);
  return true;
}

bool SetTyped(const Conversion& conversion, std::string_view text, ColumnWriter& out,
              std::size_t row) {
  const Type& type = out.type();
  if (type.IsNumeric()) {
    return (type.IsFloating() ? SetReal : SetExact)(text, conversion.decimal_mark, out, row);
  }
  if (type.kind() != TypeKind::kBoolean) {
    return SetTime(text, conversion.date_order, out, row);
  }
  // Only a column that was declared BOOLEAN gets here with the last four.
  const bool yes = text == "1" || EqualsIgnoreCase(text, "yes");
  const bool no = text == "0" || EqualsIgnoreCase(text, "no");
  const std::optional<bool> truth = yes || no ? yes : ReadTruth(text);
  if (truth) {
    out.Set(row, *truth);
  }
  return truth.has_value();
}

}  // namespace

void Conversion::Set(std::string_view text, Place place, ColumnWriter& out, std::size_t row) const {
  const Type& type = column.type;
  std::string scratch;
  if (type.physical() == Physical::kString) {
    const std::string_view value = verbatim ? text : ComposeAccents(text, scratch);
    if (type.length() == 0 || std::cmp_less_equal(CountCharacters(value), type.length())) {
      return out.Set(row, type.IsText() ? FitText(value, type) : text);
    }
  } else {
    const std::string_view typed = TypedText(text, scratch);
    // NaN is among the words for no value, though a DOUBLE could hold it.
    if (!EqualsIgnoreCase(typed, "nan") && SetTyped(*this, typed, out, row)) {
      return;
    }
    if (typed.empty() || text::IsNullWord(typed)) {
      return out.SetNull(row);
    }
  }
  throw Error(ErrorCode::kInvalid,
              fmt::format("{} has {} in column {}, which {} does not hold", place.ToString(),
                          text::QuoteSample(text), column.name, ToUpper(type.ToString())),
              "Give another type with --type, or have that text read as NULL with --null.");
}

std::string_view TypedText(std::string_view text, std::string& scratch) {
  // U+FF01 to U+FF3F, which stand for the characters from '!' on.
  constexpr std::string_view kFullWidth = "\xEF\xBC";
  text = Trim(text);
  if (!text.starts_with(kFullWidth)) {
    return text;
  }
  scratch.clear();
  for (; text.size() >= 3 && text.starts_with(kFullWidth); text.remove_prefix(3)) {
    scratch += static_cast<char>((text[2] & 0x3F) + ' ');
  }
  scratch += text;
  return scratch;
}

std::optional<bool> ReadTruth(std::string_view text) {
  const bool truth = EqualsIgnoreCase(text, "true");
  return truth || EqualsIgnoreCase(text, "false") ? std::optional(truth) : std::nullopt;
}

}  // namespace skep::importing
