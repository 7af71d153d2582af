// printf and format_number.
#include "functions/families.h"
#include "functions/number_pattern.h"
#include "functions/printf_format.h"

namespace skep {
namespace {

using enum TypeKind;

BoundFunction BindPrintf(const FunctionCall& call) {
  RequireCount(call, 1, kAnyNumber);
  std::vector<Type> parameters = ArgumentTypes(call);
  parameters[0] = Accept(call, 0, kString);
  auto format = [zone = call.context.zone, last = LastUsed<PrintfFormat>(), text = std::string()](
                    Columns arguments, std::size_t row, ColumnWriter& out) mutable {
    if (arguments[0].IsNull(row)) {
      return out.SetNull(row);
    }
    text.clear();
    last.Get(arguments[0].Get<Text>(row)).Append(text, arguments.subspan(1), row, zone);
    out.Set(row, text);
  };
  return Bound(call, std::move(parameters), kString, EachRow(std::move(format)));
}

std::string FormatNumber(const ColumnView& column, std::size_t row, const NumberPattern& pattern) {
  return column.type.kind() == kFloat ? pattern.Format(column.Get<float>(row))
         : column.type.kind() == kDouble
             ? pattern.Format(column.Get<double>(row))
             : pattern.Format(column.GetInteger(row), column.type.scale());
}

BoundFunction BindFormatNumber(const FunctionCall& call) {
  constexpr int kMostPlaces = 1'000'000;
  RequireCount(call, 2, 2);
  const Type layout = TypeOf(call, 1).IsText() ? kString : Accept(call, 1, kInt);
  auto format = [last = LastUsed<NumberPattern>()](Columns arguments, std::size_t row,
                                                   ColumnWriter& out) mutable {
    if (arguments[1].type.IsText()) {
      return out.Set(row, FormatNumber(arguments[0], row, last.Get(arguments[1].Get<Text>(row))));
    }
    auto places = arguments[1].Get<std::int32_t>(row);
    if (places < 0) {
      ThrowInvalidArgument("format_number", "the number of places cannot be negative");
    }
    if (arguments[0].type.kind() != kDecimal) {
      places = std::min(places, NumberPattern::kMostPlacesOfDouble);
    }
    if (places > kMostPlaces) {
      ThrowInvalidArgument("format_number", "it cannot show more than 1,000,000 places");
    }
    out.Set(row, FormatNumber(arguments[0], row, NumberPattern(places)));
  };
  return Bound(call, {AcceptNumber(call, 0), layout}, kString, EachValidRow(std::move(format)));
}

}  // namespace

void AddFormatting(Family family) {
  family.Scalar("printf", "printf(format, a, ...)",
                "Formats as Java's String.format does. %t takes milliseconds since 1970.",
                BindPrintf);
  family.Scalar("format_number", "format_number(x, places or pattern)",
                "x with commas and this many places, or in a Java pattern such as '#,##0.0#;(#)' "
                "or '0.00E0'.",
                BindFormatNumber);
}

}  // namespace skep
