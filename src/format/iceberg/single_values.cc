#include "format/iceberg/single_values.h"

#include <charconv>
#include <cstring>

#include <fmt/format.h>

#include "format/avro/binary.h"
#include "settings/resources.h"
#include "types/datetime.h"

namespace skep::iceberg {
namespace {

template <class T>
std::string LittleEndianBytes(T value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

// Of either width.
template <class Narrow, class Wide>
std::optional<Wide> FromLittleEndian(std::string_view bytes) {
  const auto load = [&](auto value) {
    std::memcpy(&value, bytes.data(), sizeof value);
    return std::optional<Wide>(value);
  };
  return bytes.size() == sizeof(Narrow) ? load(Narrow{})
         : bytes.size() == sizeof(Wide) ? load(Wide{})
                                        : std::nullopt;
}

std::string WithDashes(std::string digits) {
  for (const std::size_t place : {20, 16, 12, 8}) {
    digits.insert(std::min(place, digits.size()), "-");
  }
  return digits;
}

std::optional<Value> ParseUuid(std::string_view text) {
  constexpr std::size_t kDigits = 32;
  std::string digits(text);
  std::erase(digits, '-');
  if (digits.size() != kDigits || WithDashes(digits) != text) {
    return std::nullopt;
  }
  std::string bytes;
  for (const char* pair = digits.data(); bytes.size() < kDigits / 2; pair += 2) {
    unsigned char byte = 0;
    if (std::from_chars(pair, pair + 2, byte, 16).ptr != pair + 2) {
      return std::nullopt;
    }
    bytes += static_cast<char>(byte);
  }
  return Value::String(std::move(bytes));
}

}  // namespace

std::string ToBytes(const Value& value, const Type& type) {
  switch (type.kind()) {
    case TypeKind::kBoolean:
      return LittleEndianBytes(value.boolean());
    case TypeKind::kInt:
    case TypeKind::kDate:
      return LittleEndianBytes(static_cast<std::int32_t>(value.integer()));
    case TypeKind::kBigInt:
      return LittleEndianBytes(value.int64());
    case TypeKind::kTimestamp:
    case TypeKind::kTimestampLocalTz:
      return LittleEndianBytes(MicrosOf(value.integer()));
    case TypeKind::kFloat:
      return LittleEndianBytes(static_cast<float>(value.real()));
    case TypeKind::kDouble:
      return LittleEndianBytes(value.real());
    case TypeKind::kDecimal:
      return DecimalBytes(value.integer());
    default:
      return value.string();
  }
}

Value FromBytes(std::string_view bytes, const Type& type) {
  std::optional<Int128> integer = FromLittleEndian<std::int32_t, std::int64_t>(bytes);
  switch (type.kind()) {
    case TypeKind::kBoolean:
      return bytes.size() == 1 ? Value::Boolean(bytes[0] != 0) : Value();
    case TypeKind::kFloat:
    case TypeKind::kDouble: {
      const std::optional<double> real = FromLittleEndian<float, double>(bytes);
      return real ? Value::Real(*real) : Value();
    }
    case TypeKind::kString:
    case TypeKind::kBinary:
      return Value::String(std::string(bytes));
    case TypeKind::kDecimal:
      integer = DecimalFromBytes(bytes);
      break;
    case TypeKind::kTimestamp:
    case TypeKind::kTimestampLocalTz:
      if (integer) {
        *integer *= bytes.size() == sizeof(std::int32_t) ? kNanosPerDay : 1000;
      }
      break;
    default:
      break;
  }
  return integer && !type.IsNested() ? Value::Integer(*integer) : Value();
}

std::pair<std::string, std::string> BoundsOf(const Value& lowest, const Value& highest,
                                             const Type& type) {
  const auto with_zero = [&](const Value& value, double zero) {
    return ToBytes(type.IsFloating() && value.real() == 0 ? Value::Real(zero) : value, type);
  };
  return {with_zero(lowest, -0.0), with_zero(highest, 0.0)};
}

std::string TextForm(const Value& value, FieldId::Kind kind) {
  std::string text;
  if (kind == FieldId::Kind::kTime) {
    AppendTimestamp(text, value.integer() * 1000);
    return text.substr(text.find(' ') + 1);
  }
  for (const char byte : value.string()) {
    text += fmt::format("{:02x}", static_cast<unsigned char>(byte));
  }
  return WithDashes(std::move(text));
}

std::optional<Value> FromTextForm(std::string_view text, FieldId::Kind kind) {
  if (kind != FieldId::Kind::kTime) {
    return ParseUuid(text);
  }
  const std::optional<Int128> nanos = ParseTimestamp(fmt::format("1970-01-01 {}", text), false);
  return nanos && *nanos >= 0 && *nanos < kNanosPerDay && *nanos % 1000 == 0
             ? std::optional(Value::Integer(*nanos / 1000))
             : std::nullopt;
}

std::string RandomUuid() {
  std::string digits = RandomToken() + RandomToken();
  digits[12] = '4';  // The version and the variant.
  digits[16] = '8';
  return WithDashes(std::move(digits));
}

}  // namespace skep::iceberg
