#include "format/parquet/leaf.h"

#include <cstring>
#include <utility>

#include "format/narrowing.h"
#include "format/parquet/int96.h"
#include "functions/cast.h"
#include "types/datetime.h"
#include "types/value_text.h"

namespace skep::parquet {
namespace {

using thrift::ConvertedType;
using thrift::SchemaElement;

std::optional<ConvertedType::type> ConvertedTypeOf(const SchemaElement& element) {
  return element.__isset.converted_type ? std::optional(element.converted_type) : std::nullopt;
}

Leaf Plain(const Type& type) {
  return {.stored = type, .natural = type};
}

std::optional<Leaf> DescribeDecimal(const SchemaElement& element) {
  const bool logical = element.logicalType.__isset.DECIMAL;
  const int precision = logical ? element.logicalType.DECIMAL.precision : element.precision;
  const int scale = logical ? element.logicalType.DECIMAL.scale : element.scale;
  const Type physical = PhysicalTypeOf(element);
  if (precision < 1 || precision > Type::kMaxPrecision || scale < 0 || scale > precision ||
      element.type == thrift::Type::INT96 ||
      !(physical.IsInteger() || physical.kind() == TypeKind::kBinary)) {
    return std::nullopt;
  }
  return Plain(Type::Decimal(precision, scale));
}

Leaf DescribeInt32(const SchemaElement& element, const Type& declared, const TimeRules& rules) {
  const std::optional<ConvertedType::type> annotation = ConvertedTypeOf(element);
  if (annotation == ConvertedType::INT_8) {
    return Plain(TypeKind::kTinyInt);
  }
  if (annotation == ConvertedType::INT_16) {
    return Plain(TypeKind::kSmallInt);
  }
  if (annotation == ConvertedType::UINT_8 || annotation == ConvertedType::UINT_16) {
    return {Leaf::Kind::kUnsigned, TypeKind::kInt, TypeKind::kInt};
  }
  if (annotation == ConvertedType::UINT_32) {
    return {Leaf::Kind::kUnsigned, TypeKind::kInt, TypeKind::kBigInt};
  }
  // Hive gives an integer column the count of days.
  if ((annotation == ConvertedType::DATE || element.logicalType.__isset.DATE) &&
      !declared.IsInteger()) {
    return {rules.HasHybridDates() ? Leaf::Kind::kHybridDate : Leaf::Kind::kPlain, TypeKind::kDate,
            TypeKind::kDate};
  }
  return Plain(TypeKind::kInt);
}

Leaf DescribeInt64(const SchemaElement& element, const Type& declared, const TimeRules& rules) {
  const std::optional<ConvertedType::type> annotation = ConvertedTypeOf(element);
  if (annotation == ConvertedType::UINT_64) {
    return {Leaf::Kind::kUnsigned, TypeKind::kBigInt, Type::Decimal(20, 0)};
  }
  const bool logical = element.logicalType.__isset.TIMESTAMP;
  const thrift::TimestampType& timestamp = element.logicalType.TIMESTAMP;
  const bool millis =
      logical ? timestamp.unit.__isset.MILLIS : annotation == ConvertedType::TIMESTAMP_MILLIS;
  const bool micros =
      logical ? timestamp.unit.__isset.MICROS : annotation == ConvertedType::TIMESTAMP_MICROS;
  // Hive gives a numeric column the count of units.
  if (!(logical || millis || micros) || declared.IsNumeric()) {
    return Plain(TypeKind::kBigInt);
  }
  const bool instants = !logical || timestamp.isAdjustedToUTC;
  const bool keep_instant = instants && declared.kind() == TypeKind::kTimestampLocalTz;
  const std::int64_t nanos_per_unit = millis ? 1'000'000 : (micros ? 1000 : 1);
  return {Leaf::Kind::kTimestamp, TypeKind::kBigInt, keep_instant ? declared : TypeKind::kTimestamp,
          nanos_per_unit, rules.Int64Clock(instants, keep_instant)};
}

// `convert` takes a From, and returns an optional of the physical type of the leaf's natural type.
template <class From, class Convert>
Step MapValues(const Leaf& leaf, LossSite site, const Convert& convert) {
  // An INT64 timestamp that is out of range can still be read as a count.
  const Type remedy = leaf.kind == Leaf::Kind::kTimestamp ? leaf.stored : Type();
  return {leaf.natural,
          [convert, site, remedy, noted = false](std::span<const ColumnView> arguments,
                                                 std::size_t rows, ColumnWriter& out) mutable {
            const ColumnView& in = arguments[0];
            for (std::size_t row = 0; row < rows; ++row) {
              const auto value = in.IsNull(row) ? std::nullopt : convert(in.Get<From>(row));
              if (value) {
                out.Set(row, *value);
                continue;
              }
              out.SetNull(row);
              if (!in.IsNull(row) && !std::exchange(noted, true)) {
                std::string sample;
                AppendDisplayText(sample, in, row, {});
                site.Note({Loss::Kind::kNull, std::move(sample), out.type(), remedy});
              }
            }
          }};
}

template <class Stored, class Natural>
Step UnsignedStep(const Leaf& leaf, LossSite site) {
  return MapValues<Stored>(leaf, site, [](Stored value) -> std::optional<Natural> {
    // No valid 8-bit or 16-bit value has the top bit of its INT32 set.
    if (value < 0 && std::is_same_v<Stored, Natural>) {
      return std::nullopt;
    }
    return static_cast<std::make_unsigned_t<Stored>>(value);
  });
}

std::optional<Step> DecodingStep(const Leaf& leaf, LossSite site) {
  switch (leaf.kind) {
    case Leaf::Kind::kUnsigned:
      if (leaf.stored.kind() == TypeKind::kBigInt) {
        return UnsignedStep<std::int64_t, Int128>(leaf, site);
      }
      return leaf.natural.kind() == TypeKind::kInt
                 ? UnsignedStep<std::int32_t, std::int32_t>(leaf, site)
                 : UnsignedStep<std::int32_t, std::int64_t>(leaf, site);
    case Leaf::Kind::kHybridDate:
      return MapValues<std::int32_t>(
          leaf, site, [](std::int32_t days) { return std::optional(HybridToProleptic(days)); });
    case Leaf::Kind::kInt96:
      return MapValues<std::string_view>(
          leaf, site, [clock = *leaf.clock](std::string_view bytes) -> std::optional<Int128> {
            Int96 value{};
            if (bytes.size() != sizeof value) {
              return std::nullopt;
            }
            std::memcpy(&value, bytes.data(), sizeof value);
            return clock.Read(Int128{value.julian_day - kJulianDayOf1970} * kNanosPerDay +
                              value.nanos_of_day);
          });
    case Leaf::Kind::kTimestamp:
      return MapValues<std::int64_t>(
          leaf, site, [clock = *leaf.clock, unit = leaf.nanos_per_unit](std::int64_t count) {
            return clock.Read(Int128{count} * unit);
          });
    default:
      return std::nullopt;
  }
}

}  // namespace

Type PhysicalTypeOf(const SchemaElement& element) {
  switch (element.type) {
    case thrift::Type::BOOLEAN:
      return TypeKind::kBoolean;
    case thrift::Type::INT32:
      return TypeKind::kInt;
    case thrift::Type::INT64:
      return TypeKind::kBigInt;
    case thrift::Type::FLOAT:
      return TypeKind::kFloat;
    case thrift::Type::DOUBLE:
      return TypeKind::kDouble;
    default:
      return TypeKind::kBinary;
  }
}

bool IsNullType(const SchemaElement& element) {
  return element.logicalType.__isset.UNKNOWN;
}

std::optional<Leaf> DescribeLeaf(const SchemaElement& element, const Type& declared,
                                 const TimeRules& rules) {
  if (element.type == thrift::Type::FIXED_LEN_BYTE_ARRAY && element.type_length <= 0) {
    return std::nullopt;
  }
  if (ConvertedTypeOf(element) == ConvertedType::DECIMAL || element.logicalType.__isset.DECIMAL) {
    return DescribeDecimal(element);
  }
  switch (element.type) {
    case thrift::Type::INT32:
      return DescribeInt32(element, declared, rules);
    case thrift::Type::INT64:
      return DescribeInt64(element, declared, rules);
    case thrift::Type::INT96: {
      // Read as bytes, since DuckDB's timestamps would drop the nanoseconds.
      const bool keep_instant = declared.kind() == TypeKind::kTimestampLocalTz;
      return Leaf{.kind = Leaf::Kind::kInt96,
                  .stored = TypeKind::kBinary,
                  .natural = keep_instant ? declared : TypeKind::kTimestamp,
                  .clock = rules.Int96Clock(keep_instant)};
    }
    case thrift::Type::FIXED_LEN_BYTE_ARRAY:
      if (element.logicalType.__isset.FLOAT16 && element.type_length == 2) {
        return Leaf{Leaf::Kind::kHalfFloat, TypeKind::kFloat, TypeKind::kFloat};
      }
      [[fallthrough]];
    case thrift::Type::BYTE_ARRAY:
      // Old writers do not mark their strings.
      return Plain(declared.kind() == TypeKind::kBinary ? declared : TypeKind::kString);
    case thrift::Type::BOOLEAN:
    case thrift::Type::FLOAT:
    case thrift::Type::DOUBLE:
      return Plain(PhysicalTypeOf(element));
  }
  return std::nullopt;
}

std::vector<Step> ConversionSteps(const Leaf& leaf, const Type& declared, const Settings& settings,
                                  LossSite site) {
  std::vector<Step> steps;
  if (std::optional<Step> step = DecodingStep(leaf, site)) {
    steps.push_back(*std::move(step));
  }
  if (leaf.natural == declared) {
    return steps;
  }
  const Type& natural = leaf.natural;
  const TimeZone zone = settings.Zone();
  if (BindCast(natural, declared, zone).form != Form::kIdentity) {
    Kernel convert = StoredConversion(natural, declared, zone);
    steps.push_back({declared, NotingLosses(std::move(convert), natural, declared, zone, site)});
  }
  return steps;
}

}  // namespace skep::parquet
