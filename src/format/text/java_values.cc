#include "format/text/java_values.h"

#include <cmath>

#include "base/strings.h"
#include "format/text/time_cursor.h"
#include "functions/cast.h"
#include "types/decimal.h"
#include "types/utf8.h"
#include "types/value_text.h"

namespace skep::text {
namespace {

template <class T>
Fidelity SetIfParsed(const std::optional<T>& value, ColumnWriter& out, std::size_t row) {
  if (!value) {
    out.SetNull(row);
    return Fidelity::kInvalid;
  }
  if constexpr (std::is_floating_point_v<T>) {
    out.Set(row, *value);
  } else {
    out.SetInteger(row, *value);
  }
  return Fidelity::kFaithful;
}

template <class T>
Fidelity SetIfDate(const std::optional<T>& value, std::string_view text, ColumnWriter& out,
                   std::size_t row) {
  const Fidelity fidelity = SetIfParsed(value, out, row);
  return value && IsOddDate(text) ? Fidelity::kAltered : fidelity;
}

template <class T>
Fidelity SetIfReal(const std::optional<T>& value, std::string_view text, ColumnWriter& out,
                   std::size_t row) {
  const Fidelity fidelity = SetIfParsed(value, out, row);
  return value && LeavesRange(*value, text) ? Fidelity::kAltered : fidelity;
}

Fidelity SetWhatFits(std::string_view text, const Dialect& dialect, ColumnWriter& out,
                     std::size_t row) {
  const Type& type = out.type();
  if (type.physical() == Physical::kString) {
    out.Set(row, type.IsText() ? FitText(text, type) : text);
    return Fidelity::kFaithful;
  }
  if (type.IsInteger()) {
    const std::optional<std::int64_t> value = ParseInt64(text);
    return SetIfParsed(value && FitsInteger(*value, type) ? value : std::nullopt, out, row);
  }
  switch (type.kind()) {
    case TypeKind::kBoolean: {
      const bool value = EqualsIgnoreCase(text, "true");
      out.Set(row, value);
      return value || EqualsIgnoreCase(text, "false") ? Fidelity::kFaithful : Fidelity::kAltered;
    }
    case TypeKind::kFloat:
      return SetIfReal(ParseFloat(text), text, out, row);
    case TypeKind::kDouble:
      return SetIfReal(ParseDouble(text), text, out, row);
    case TypeKind::kDecimal:
      return SetIfParsed(ParseDecimal(Trim(text), type.precision(), type.scale()), out, row);
    case TypeKind::kDate:
      return SetIfDate(ParseDate(Trim(text)), Trim(text), out, row);
    case TypeKind::kTimestamp:
      if (const std::optional<Int128> value = dialect.timestamp_formats.Parse(text)) {
        return SetIfParsed(value, out, row);
      }
      return SetIfDate(ParseTimestamp(Trim(text), /*allow_bare_date=*/true), Trim(text), out, row);
    default: {
      const Value value =
          CanCast(TypeKind::kString, type)
              ? CastValue(Value::String(std::string(text)), TypeKind::kString, type, dialect.zone)
              : Value();
      out.SetValue(row, value);
      return value.is_null() ? Fidelity::kInvalid : Fidelity::kFaithful;
    }
  }
}

}  // namespace

Fidelity SetJavaValue(std::string_view text, const Dialect& dialect, ColumnWriter& out,
                      std::size_t row) {
  const Fidelity fidelity = SetWhatFits(text, dialect, out, row);
  return fidelity == Fidelity::kFaithful && IsCutShort(out.type(), text) ? Fidelity::kAltered
                                                                         : fidelity;
}

bool IsCutShort(const Type& type, std::string_view text) {
  switch (type.kind()) {
    case TypeKind::kVarchar:
    case TypeKind::kChar:
      return std::ssize(text) > type.length() &&
             text.find_first_not_of(' ', FitText(text, type).size()) != std::string_view::npos;
    case TypeKind::kDecimal: {
      const std::optional<ExactDecimal> exact = ParseExactDecimal(Trim(text));
      const int extra_digits = exact ? exact->type.scale() - type.scale() : 0;
      return extra_digits > 0 && exact->unscaled % PowerOfTen(extra_digits) != 0;
    }
    case TypeKind::kDate: {
      const std::string_view date = Trim(text);
      const std::size_t time = date.find_first_of(" T");
      return time != std::string_view::npos && date.find(':', time) != std::string_view::npos &&
             date.find_first_of("123456789", time) != std::string_view::npos;
    }
    default:
      return false;
  }
}

bool LeavesRange(double value, std::string_view text) {
  if (value != 0 && !std::isinf(value)) [[likely]] {
    return false;
  }
  const std::string_view digits = text.substr(0, text.find_first_of("eEpP"));
  return digits.find_first_of("123456789") != std::string_view::npos;
}

bool FitsInteger(Int128 value, const Type& type) {
  const Int128 limit = Int128{1} << (8 * WidthOf(type.physical()) - 1);
  return value >= -limit && value < limit;
}

bool IsOddDate(std::string_view text) {
  TimeCursor cursor{text};
  if (cursor.CountDigits() != 4) {
    return true;
  }
  const int year = *cursor.Number(4);
  cursor.Accept('-');
  const int month = cursor.Number(2).value_or(0);
  cursor.Accept('-');
  return !ExactDays({year, month, cursor.Number(2).value_or(0)});
}

}  // namespace skep::text
