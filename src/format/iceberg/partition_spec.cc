#include "format/iceberg/partition_spec.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "base/strings.h"
#include "format/avro/binary.h"
#include "format/iceberg/single_values.h"
#include "functions/hash.h"
#include "types/datetime.h"
#include "types/utf8.h"
#include "types/value_text.h"

namespace skep::iceberg {
namespace {

using TransformKind = Transform::Kind;

constexpr int kEpochYear = 1970;
constexpr std::int64_t kSecondsPerHour = 3600;

// In the order of Transform::Kind.
constexpr auto kTransformNames = std::to_array<std::string_view>(
    {"identity", "bucket", "truncate", "year", "month", "day", "hour", "void"});

bool IsTimestamp(const Type& type) {
  return type.kind() == TypeKind::kTimestamp || type.kind() == TypeKind::kTimestampLocalTz;
}

std::int32_t BucketOfBytes(std::string_view bytes, int count) {
  return BucketOf(Murmur3(bytes), count);
}

Int128 OfInteger(const Transform& transform, Int128 value, const Type& source) {
  if (transform.kind == TransformKind::kBucket) {
    if (source.kind() == TypeKind::kDecimal) {
      return BucketOfBytes(DecimalBytes(value), transform.width);
    }
    const auto number = IsTimestamp(source) ? MicrosOf(value) : static_cast<std::int64_t>(value);
    return BucketOfBytes({reinterpret_cast<const char*>(&number), sizeof number}, transform.width);
  }
  if (transform.kind == TransformKind::kTruncate) {
    // The lowest integers wrap round, as in Java.
    const Int128 low = FloorDiv(value, transform.width) * transform.width;
    return source.kind() == TypeKind::kInt      ? static_cast<std::int32_t>(low)
           : source.kind() == TypeKind::kBigInt ? static_cast<std::int64_t>(low)
                                                : low;
  }
  const std::int64_t seconds = IsTimestamp(source)
                                   ? SplitNanos(value).seconds
                                   : static_cast<std::int64_t>(value) * kSecondsPerDay;
  const auto day = static_cast<std::int32_t>(FloorDiv(seconds, kSecondsPerDay));
  if (transform.kind == TransformKind::kHour || transform.kind == TransformKind::kDay) {
    return transform.kind == TransformKind::kDay ? day : FloorDiv(seconds, kSecondsPerHour);
  }
  const CivilDate date = CivilFromDays(day);
  const int year = date.year - kEpochYear;
  return transform.kind == TransformKind::kYear ? year : year * 12 + date.month - 1;
}

std::string_view Truncated(std::string_view bytes, int width, const Type& source) {
  return source.IsText() ? FirstCharacters(bytes, width) : bytes.substr(0, width);
}

// Long values are cut, since a file system limits the length of a name.
std::string InPath(std::string_view text) {
  constexpr std::size_t kLongest = 100;
  std::string escaped;
  for (std::size_t i = 0; i < text.size() && escaped.size() < kLongest; ++i) {
    const char c = text[i];
    const bool is_safe = IsWordCharacter(c) || c == '-' || (c == '.' && i > 0);
    escaped += is_safe ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return escaped;
}

}  // namespace

Transform ParseTransform(const std::string& text) {
  const std::size_t open = text.find('[');
  const auto* name = std::ranges::find(kTransformNames, ToLower(text.substr(0, open)));
  Transform transform{static_cast<TransformKind>(name - kTransformNames.begin()), 0, text};
  if (transform.kind == TransformKind::kBucket || transform.kind == TransformKind::kTruncate) {
    const std::int64_t width =
        text.ends_with(']') ? ParseInt64(text.substr(open + 1, text.size() - open - 2)).value_or(0)
                            : 0;
    transform.kind = width > 0 && width <= INT32_MAX ? transform.kind : TransformKind::kUnknown;
    transform.width = static_cast<int>(width);
  }
  return transform;
}

bool AppliesTo(const Transform& transform, const Type& source) {
  const bool is_exact = source.IsInteger() || source.kind() == TypeKind::kDecimal;
  const bool is_bytes = source.IsText() || source == TypeKind::kBinary;
  switch (transform.kind) {
    case TransformKind::kIdentity:
    case TransformKind::kVoid:
      return !source.IsNested() && source != TypeKind::kVoid;
    case TransformKind::kBucket:
      return is_exact || is_bytes || IsTimestamp(source) || source == TypeKind::kDate;
    case TransformKind::kTruncate:
      return is_exact || is_bytes;
    case TransformKind::kUnknown:
      return false;
    default:
      return IsTimestamp(source) ||
             (source == TypeKind::kDate && transform.kind != TransformKind::kHour);
  }
}

Type ResultType(const Transform& transform, const Type& source) {
  if (transform.kind == TransformKind::kDay) {
    return TypeKind::kDate;
  }
  return transform.IsOfTime() || transform.kind == TransformKind::kBucket ? TypeKind::kInt : source;
}

Value Apply(const Transform& transform, const Value& value, const Type& source) {
  if (value.is_null() || transform.kind == TransformKind::kVoid) {
    return {};
  }
  if (transform.kind == TransformKind::kIdentity) {
    return value;
  }
  if (source.physical() != Physical::kString) {
    return Value::Integer(OfInteger(transform, value.integer(), source));
  }
  return transform.kind == TransformKind::kBucket
             ? Value::Integer(BucketOfBytes(value.string(), transform.width))
             : Value::String(std::string(Truncated(value.string(), transform.width, source)));
}

void Apply(const Transform& transform, const ColumnView& source, std::size_t rows,
           ColumnWriter& out) {
  const bool is_bytes = source.type.physical() == Physical::kString;
  for (std::size_t row = 0; row < rows; ++row) {
    if (source.IsNull(row) || transform.kind == TransformKind::kVoid) {
      out.SetNull(row);
    } else if (transform.kind == TransformKind::kIdentity) {
      out.SetFrom(row, source, row);
    } else if (!is_bytes) {
      out.SetInteger(row, OfInteger(transform, source.GetInteger(row), source.type));
    } else if (transform.kind == TransformKind::kBucket) {
      out.Set(row, BucketOfBytes(source.Get<std::string_view>(row), transform.width));
    } else {
      out.Set(row, Truncated(source.Get<std::string_view>(row), transform.width, source.type));
    }
  }
}

bool PartitionSpec::IsPartitioned() const {
  return std::ranges::any_of(fields, [](const PartitionField& field) {
    return field.transform.kind != TransformKind::kVoid;
  });
}

std::string PartitionKey(const PartitionSpec& spec, const std::vector<Value>& values) {
  std::string key;
  avro::AppendLong(key, spec.id);
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i].is_null() ? avro::AppendLong(key, -1)
                        : avro::AppendBytes(key, ToBytes(values[i], spec.fields[i].type));
  }
  return key;
}

std::string HumanText(const PartitionField& field, const Value& value) {
  if (value.is_null()) {
    return "null";
  }
  std::string text;
  switch (field.transform.kind) {
    case TransformKind::kYear:
      return fmt::format("{:04}", kEpochYear + value.int64());
    case TransformKind::kMonth: {
      const std::int64_t year = FloorDiv(value.int64(), 12);
      return fmt::format("{:04}-{:02}", kEpochYear + year, value.int64() - year * 12 + 1);
    }
    case TransformKind::kHour: {
      const std::int64_t day = FloorDiv(value.int64(), 24);
      AppendDate(text, static_cast<std::int32_t>(day));
      return fmt::format("{}-{:02}", text, value.int64() - day * 24);
    }
    default:
      break;
  }
  if (field.type != TypeKind::kBinary) {
    return DisplayText(value, field.type);
  }
  AppendBase64(text, value.string());
  return text;
}

std::string PartitionPath(const PartitionSpec& spec, const std::vector<Value>& values) {
  std::vector<std::string> parts;
  parts.reserve(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    parts.push_back(InPath(spec.fields[i].name) + "=" +
                    InPath(HumanText(spec.fields[i], values[i])));
  }
  return Join(parts, "/");
}

}  // namespace skep::iceberg
