#include "format/narrowing.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include <fmt/format.h>

#include "base/strings.h"
#include "functions/cast.h"
#include "functions/kernel.h"
#include "types/decimal.h"
#include "types/value_text.h"

namespace skep {
namespace {

// A number's sign, significant digits and exponent, so that '1.50' and '15E-1' come out alike. Text
// with leading zeros, which make it a code, stays as it is, and so does any that is no number.
std::string ExactNumber(std::string_view text) {
  text = Trim(text);
  const std::string_view number =
      text.substr(text.starts_with('-') || text.starts_with('+') ? 1 : 0);
  const std::size_t e = number.find_first_of("eE");
  std::string digits(number.substr(0, e));
  const std::size_t point = std::min(digits.find('.'), digits.size());
  digits.erase(point, 1);
  std::string_view power = e == std::string_view::npos ? "0" : number.substr(e + 1);
  power.remove_prefix(power.starts_with('+') ? 1 : 0);
  const std::optional<std::int64_t> exponent = ParseInt64(power);
  if (!exponent || !std::ranges::all_of(digits, IsDigit) || (point > 1 && digits[0] == '0')) {
    return std::string(text);
  }
  const std::size_t first = digits.find_first_not_of('0');
  if (first == std::string::npos) {
    return "0";
  }
  return fmt::format("{}.{}E{}", text.starts_with('-') ? "-" : "",
                     digits.substr(first, digits.find_last_not_of('0') + 1 - first),
                     Int128{*exponent} + point - first);
}

// The type in which a stored value is compared with what it is read as.
Type ComparedAs(const Type& stored, const Type& declared) {
  if (declared.IsText() || (stored.IsText() && declared.IsNumeric())) {
    return TypeKind::kString;
  }
  return stored.IsText() && IsPointInTime(declared) ? TypeKind::kTimestamp : stored;
}

bool IsExactNumber(const Type& type) {
  return type.IsInteger() || type.kind() == TypeKind::kDecimal;
}

// One more than the largest value of an integer type.
Int128 IntegerLimit(const Type& type) {
  return Int128{1} << (8 * WidthOf(type.physical()) - 1);
}

// How many digits an integer or a decimal may have before the point.
int WholeDigits(const Type& type) {
  return type.IsInteger() ? CountDigits(IntegerLimit(type)) : type.precision() - type.scale();
}

// Exact numbers whose unscaled value is nearer to zero than this are kept. 0 if that says nothing.
Int128 SafeMagnitude(const Type& stored, const Type& declared) {
  if (!IsExactNumber(stored) || !declared.IsNumeric()) {
    return 0;
  }
  if (declared.IsFloating()) {
    return PowerOfTen(declared == TypeKind::kFloat ? std::numeric_limits<float>::digits10
                                                   : std::numeric_limits<double>::digits10);
  }
  if (stored.scale() > declared.scale()) {
    return 0;
  }
  return declared.IsInteger() ? IntegerLimit(declared)
                              : PowerOfTen(WholeDigits(declared) + stored.scale());
}

// Looks for losses among the values of one column or member. A copy serves another thread.
class LossWatch {
 public:
  LossWatch(Kernel convert, const Type& stored, const Type& declared, const TimeZone& zone,
            LossSite site)
      : convert_(std::move(convert)),
        stored_(stored),
        declared_(declared),
        zone_(zone),
        site_(site),
        is_needed_(!HoldsEveryValue(declared, stored)),
        safe_magnitude_(SafeMagnitude(stored, declared)) {
    for (std::size_t i = 0; is_needed_ && i < stored.children().size(); ++i) {
      const Type& from = stored.children()[i].type;
      const Type& to = declared.children()[i].type;
      members_.emplace_back(BindCast(from, to, zone).kernel, from, to, zone, site);
    }
    if (is_needed_ && !stored.IsNested() && RoundTrip::Exists(stored, declared)) {
      round_trip_.emplace(stored, declared, zone);
    }
  }

  void Look(const ColumnView& values, std::size_t rows) {
    if (!is_needed_) {
      return;
    }
    if (stored_.physical() == Physical::kList) {
      return LookAtElements(values, rows);
    }
    for (std::size_t i = 0; i < members_.size(); ++i) {
      members_[i].Look(values.children[i], rows);
    }
    if (members_.empty() && !AreSurelyKept(values, rows)) {
      LookAtPrimitives(values, rows);
    }
  }

 private:
  void LookAtElements(const ColumnView& lists, std::size_t rows) {
    ColumnBuffer elements(stored_.element(), kBatchRows);
    std::size_t count = 0;
    for (std::size_t row = 0; row < rows; ++row) {
      const ListEntry list = lists.IsNull(row) ? ListEntry{} : lists.Get<ListEntry>(row);
      for (std::size_t at = list.offset; at < list.offset + list.length; ++at) {
        elements.SetFrom(count++, lists.children[0], at);
        if (count == kBatchRows) {
          members_[0].Look(elements.View(), std::exchange(count, 0));
          elements.Clear();
        }
      }
    }
    members_[0].Look(elements.View(), count);
  }

  // Spares the usual batch a round trip.
  bool AreSurelyKept(const ColumnView& values, std::size_t rows) const {
    const bool is_text = stored_.physical() == Physical::kString && declared_.IsText();
    for (std::size_t row = 0; row < rows; ++row) {
      if (values.IsNull(row)) {
        continue;
      }
      if (is_text ? std::ssize(values.Get<Text>(row)) > declared_.length()
                  : safe_magnitude_ == 0 || values.GetInteger(row) >= safe_magnitude_ ||
                        values.GetInteger(row) <= -safe_magnitude_) {
        return false;
      }
    }
    return true;
  }

  void LookAtPrimitives(const ColumnView& values, std::size_t rows) {
    ColumnBuffer converted(declared_, rows);
    convert_({&values, 1}, rows, converted);
    const ColumnView shown = converted.View();
    for (std::size_t row = 0; row < rows && !found_null_; ++row) {
      found_null_ = shown.IsNull(row) && !values.IsNull(row);
      if (found_null_) {
        Note(Loss::Kind::kNull, values, row);
      }
    }
    if (found_change_ || !round_trip_) {
      return;
    }
    for (const std::size_t row : round_trip_->LostRows(values, shown, rows)) {
      if (!shown.IsNull(row) && !ReadsTheSame(TextOf(values, row), TextOf(shown, row))) {
        found_change_ = true;
        return Note(Loss::Kind::kChanged, values, row);
      }
    }
  }

  // A DOUBLE of 0.1 is not quite the FLOAT of 0.1, and a CHAR has no use for trailing spaces.
  bool ReadsTheSame(std::string_view stored, std::string_view shown) const {
    const auto unpadded = [](std::string_view text) {
      return text.substr(0, text.find_last_not_of(' ') + 1);
    };
    return declared_.IsText() ? unpadded(stored) == unpadded(shown)
                              : EqualsIgnoreCase(stored, shown);
  }

  std::string TextOf(const ColumnView& values, std::size_t row) const {
    std::string text;
    AppendDisplayText(text, values, row, zone_);
    return text;
  }

  void Note(Loss::Kind kind, const ColumnView& values, std::size_t row) const {
    const Type wider = WiderStoredType(stored_, declared_).value_or(declared_);
    site_.Note({kind, TextOf(values, row), declared_,
                wider == declared_ ? Type(TypeKind::kString) : wider});
  }

  Kernel convert_;
  Type stored_;
  Type declared_;
  TimeZone zone_;
  LossSite site_;
  bool is_needed_;
  Int128 safe_magnitude_;
  std::vector<LossWatch> members_;
  std::optional<RoundTrip> round_trip_;
  bool found_null_ = false;
  bool found_change_ = false;
};

}  // namespace

bool HoldsEveryValue(const Type& wide, const Type& narrow) {
  if (wide == narrow) {
    return true;
  }
  if (wide.IsNested() || narrow.IsNested()) {
    const auto holds = [](const Field& left, const Field& right) {
      return HoldsEveryValue(left.type, right.type);
    };
    const std::vector<Field>& members = narrow.children();
    return wide.kind() == narrow.kind() && wide.children().size() >= members.size() &&
           std::ranges::equal(std::span(wide.children()).first(members.size()), members, holds);
  }
  switch (wide.kind()) {
    case TypeKind::kString:
      return true;
    case TypeKind::kBinary:
      return narrow.IsText();
    case TypeKind::kVarchar:
    case TypeKind::kChar:
      return narrow.kind() == wide.kind() && narrow.length() <= wide.length();
    case TypeKind::kDouble:
      return narrow == TypeKind::kFloat || (narrow.IsInteger() && narrow != TypeKind::kBigInt);
    case TypeKind::kDecimal:
      return IsExactNumber(narrow) && narrow.scale() <= wide.scale() &&
             WholeDigits(narrow) <= WholeDigits(wide);
    case TypeKind::kTimestamp:
    case TypeKind::kTimestampLocalTz:
      return IsPointInTime(narrow);
    default:
      return wide.IsInteger() && narrow.IsInteger() && narrow.kind() < wide.kind();
  }
}

std::optional<Type> WiderStoredType(const Type& left, const Type& right) {
  const auto are = [&](TypeKind one, TypeKind other) {
    return std::minmax({left.kind(), right.kind()}) == std::minmax({one, other});
  };
  if (left == right) {
    return left;
  }
  if (left.IsInteger() && right.IsInteger()) {
    return std::max(left.kind(), right.kind());
  }
  if (IsExactNumber(left) && IsExactNumber(right)) {
    const int scale = std::max(left.scale(), right.scale());
    const int precision = scale + std::max(WholeDigits(left), WholeDigits(right));
    return precision <= Type::kMaxPrecision ? std::optional(Type::Decimal(precision, scale))
                                            : std::nullopt;
  }
  if (left.IsNumeric() && right.IsNumeric()) {
    return TypeKind::kDouble;
  }
  // Bytes count as text, since old Parquet writers do not mark their strings.
  if (left.physical() == Physical::kString && right.physical() == Physical::kString) {
    return TypeKind::kString;
  }
  return are(TypeKind::kDate, TypeKind::kTimestamp) ? std::optional<Type>(TypeKind::kTimestamp)
                                                    : std::nullopt;
}

bool CanReadAs(const Type& stored, const Type& declared) {
  // A cast would have to guess in what units the number counts time.
  const auto counts_time = [](const Type& number, const Type& time) {
    return (number.IsNumeric() || number == TypeKind::kBoolean) && IsPointInTime(time);
  };
  return stored == declared || (!declared.IsNested() && CanCast(stored, declared) &&
                                !counts_time(stored, declared) && !counts_time(declared, stored));
}

Kernel StoredConversion(const Type& stored, const Type& declared, const TimeZone& zone) {
  using Whole = std::optional<std::int64_t>;
  if (declared.IsInteger() && stored.IsInteger() && declared.kind() < stored.kind()) {
    return Strict([limit = static_cast<std::int64_t>(IntegerLimit(declared))](std::int64_t value) {
      return value >= -limit && value < limit ? Whole(value) : std::nullopt;
    });
  }
  if (declared.IsInteger() && stored.IsFloating()) {
    const auto to_whole = [limit = static_cast<double>(IntegerLimit(declared))](double value) {
      const double whole = std::trunc(value);
      return whole >= -limit && whole < limit ? Whole(static_cast<std::int64_t>(whole))
                                              : std::nullopt;
    };
    return WithSteps({BindCast(stored, TypeKind::kDouble, zone)}, Strict(to_whole));
  }
  return BindCast(stored, declared, zone).kernel;
}

Kernel NotingLosses(Kernel convert, const Type& stored, const Type& declared, const TimeZone& zone,
                    LossSite site) {
  if (HoldsEveryValue(declared, stored)) {
    return convert;
  }
  LossWatch watch(convert, stored, declared, zone, site);
  return [watch = std::move(watch), convert = std::move(convert)](
             Columns arguments, std::size_t rows, ColumnWriter& out) mutable {
    watch.Look(arguments[0], rows);
    convert(arguments, rows, out);
  };
}

bool RoundTrip::Exists(const Type& stored, const Type& declared) {
  return CanCast(declared, ComparedAs(stored, declared));
}

RoundTrip::RoundTrip(const Type& stored, const Type& declared, const TimeZone& zone)
    : before_(BindCast(stored, ComparedAs(stored, declared), zone)),
      after_(BindCast(declared, ComparedAs(stored, declared), zone)),
      parses_numbers_(stored.IsText() && declared.IsNumeric()) {}

std::vector<std::size_t> RoundTrip::LostRows(const ColumnView& stored, const ColumnView& shown,
                                             std::size_t rows) {
  ColumnBuffer before(before_.result, rows);
  ColumnBuffer after(after_.result, rows);
  before_.kernel({&stored, 1}, rows, before);
  after_.kernel({&shown, 1}, rows, after);
  const ColumnView expected = before.View();
  const ColumnView found = after.View();
  const auto is_same = [&](std::size_t row) {
    return parses_numbers_
               ? ExactNumber(expected.Get<Text>(row)) == ExactNumber(found.Get<Text>(row))
               : expected.GetValue(row) == found.GetValue(row);
  };
  std::vector<std::size_t> lost;
  for (std::size_t row = 0; row < rows; ++row) {
    if (!stored.IsNull(row) && (shown.IsNull(row) || !is_same(row))) {
      lost.push_back(row);
    }
  }
  return lost;
}

}  // namespace skep
