#include "functions/rounding.h"

#include <charconv>
#include <cmath>

#include <fmt/compile.h>

#include "functions/decimal_math.h"
#include "functions/families.h"
#include "functions/java.h"
#include "types/decimal.h"
#include "types/value_text.h"

namespace skep {
namespace {

using enum TypeKind;

// Divides by ten to the `count`, which is not negative.
Int128 DropDigits(Int128 value, std::int64_t count, Rounding rounding) {
  if (count > Type::kMaxPrecision) {
    return 0;  // Only floor and ceil could differ, and they never drop so many.
  }
  const Int128 unit = PowerOfTen(static_cast<int>(count));
  const Int128 quotient = value / unit;
  const Int128 rest = value < 0 ? quotient * unit - value : value - quotient * unit;
  bool away = false;
  switch (rounding) {
    case Rounding::kHalfUp:
      away = rest >= unit - rest;
      break;
    case Rounding::kHalfEven:
      away = rest > unit - rest || (rest == unit - rest && quotient % 2 != 0);
      break;
    case Rounding::kDown:
      break;
    case Rounding::kFloor:
    case Rounding::kCeiling:
      away = rest != 0 && (value < 0) == (rounding == Rounding::kFloor);
  }
  return away ? quotient + (value < 0 ? -1 : 1) : quotient;
}

BoundFunction BindDecimalRounding(const FunctionCall& call, std::int64_t places,
                                  Rounding rounding) {
  const Type& type = TypeOf(call, 0);
  const bool may_grow =
      places < type.scale() || rounding == Rounding::kFloor || rounding == Rounding::kCeiling;
  const int whole_digits = type.precision() - type.scale() + (may_grow ? 1 : 0);
  const int scale = static_cast<int>(std::clamp<std::int64_t>(places, 0, Type::kMaxPrecision));
  const int precision = std::clamp(whole_digits + scale, 1, Type::kMaxPrecision);
  const auto kept = static_cast<int>(std::clamp<std::int64_t>(places, -100, type.scale()));
  std::vector<Type> parameters = {type, kInt};
  parameters.resize(call.arguments.size());
  if (rounding == Rounding::kHalfUp && type.physical() == Physical::kInt64 && kept == scale) {
    const auto unit = static_cast<std::int64_t>(PowerOfTen(type.scale() - kept));
    return Bound(call, parameters, Type::Decimal(precision, scale),
                 Strict([unit](std::int64_t value) { return DivideHalfUp(value, unit); }));
  }
  return Bound(call, parameters, Type::Decimal(precision, scale),
               Strict([=, dropped = type.scale() - kept](Int128 value) -> std::optional<Int128> {
                 const Int128 rounded = DropDigits(value, dropped, rounding);
                 return rounded == 0 ? 0 : Rescale(rounded, kept, precision, scale);
               }));
}

Binder WholeNumber(Rounding rounding) {
  return [rounding](const FunctionCall& call) {
    RequireCount(call, 1, 1);
    const Type type = AcceptNumber(call, 0);
    if (type.kind() == kDecimal) {
      return BindDecimalRounding(call, 0, rounding);
    }
    if (type.IsInteger()) {
      return Bound(call, {kBigInt}, kBigInt, CopyKernel(), Form::kIdentity);
    }
    return Bound(call, {kDouble}, kBigInt, Strict([rounding](double value) {
                   return SaturatingCast<std::int64_t>(
                       rounding == Rounding::kFloor ? std::floor(value) : std::ceil(value));
                 }));
  };
}

}  // namespace

ShortestDigits::ShortestDigits(double value) {
  char text[32];
  const char* end =
      std::to_chars(text, std::end(text), std::abs(value), std::chars_format::scientific).ptr;
  const char* next = text;
  for (exponent = 1; *next != 'e'; ++next) {
    if (*next != '.') {
      digits = digits * 10 + (*next - '0');
      --exponent;
    }
  }
  exponent += static_cast<int>(*ParseHiveInteger({next + 1, end}));
}

double RoundDouble(double value, std::int32_t places, Rounding rounding) {
  if (!std::isfinite(value)) {
    return value;
  }
  if (const std::optional<double> nearest = ScaleAndRound(value, places);
      nearest && rounding <= Rounding::kHalfEven) {
    return *nearest == 0 ? 0.0 : *nearest / static_cast<std::int64_t>(PowerOfTen(places));
  }
  const ShortestDigits shortest(value);
  const std::int64_t dropped = -std::int64_t{places} - shortest.exponent;
  if (dropped <= 0) {
    return value == 0 ? 0.0 : value;
  }
  const Int128 kept = DropDigits(value < 0 ? -shortest.digits : shortest.digits, dropped, rounding);
  char text[48];
  return *ParseDouble({text, fmt::format_to(text, FMT_COMPILE("{}e{}"), kept, -places)});
}

BoundFunction BindRounding(const FunctionCall& call, Rounding rounding) {
  RequireCount(call, 1, 2);
  const Type type = AcceptNumber(call, 0);
  if (type.kind() == kDecimal) {  // Its type depends on the places.
    const Value places =
        call.arguments.size() == 2 ? RequireConstant(call, 1, kInt) : Value::Integer(0);
    return places.is_null()
               ? Bound(call, {type, kInt}, type, ConstantKernel({}))
               : NarrowIfConstant(call, BindDecimalRounding(call, places.int64(), rounding));
  }
  Kernel kernel;
  if (type.kind() == kDouble) {
    kernel = Strict([rounding](double value, std::int32_t places) {
      return RoundDouble(value, places, rounding);
    });
  } else if (type.kind() == kFloat) {
    kernel = Strict([rounding](float value, std::int32_t places) {
      return static_cast<float>(RoundDouble(value, places, rounding));
    });
  } else {
    kernel = Strict([rounding](Int128 value, std::int64_t places) {
      const auto dropped = static_cast<int>(std::clamp<std::int64_t>(-places, 0, 20));
      return DropDigits(value, dropped, rounding) * PowerOfTen(dropped);
    });
  }
  return Fixed({type, kInt}, type, std::move(kernel), {Value::Integer(0)})(call);
}

void AddRounding(Family family) {
  family.Scalar("round", "round(x[, places])", "Rounds, with halves going away from zero.",
                [](const FunctionCall& call) { return BindRounding(call, Rounding::kHalfUp); });
  family.Scalar("bround", "bround(x[, places])", "Rounds, with halves going to the even digit.",
                [](const FunctionCall& call) { return BindRounding(call, Rounding::kHalfEven); });
  family.Scalar("floor", "floor(x)", "The greatest whole number not above x.",
                WholeNumber(Rounding::kFloor));
  family.Scalar("ceil ceiling", "ceil(x)", "The least whole number not below x.",
                WholeNumber(Rounding::kCeiling));
}

}  // namespace skep
