#include "format/orc/statistics.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "format/orc/fields.h"
#include "types/decimal.h"

namespace skep::orc_format {
namespace {

using namespace statistics;

// Each of these merges the part of `other` that is for one kind of column into `total`. Both have
// seen at least one value.

void AddSum(Message& total, const Message& other, int field) {
  const std::optional<std::int64_t> left = total.Signed(field);
  const std::optional<std::int64_t> right = other.Signed(field);
  std::int64_t sum = 0;
  if (left && right && !__builtin_add_overflow(*left, *right, &sum)) {
    total.SetSigned(field, sum);
  } else {
    total.Remove(field);
  }
}

void MergeIntegers(Message& total, const Message& other) {
  total.SetSigned(kMinimum, std::min(total.Signed(kMinimum), other.Signed(kMinimum)).value());
  total.SetSigned(kMaximum, std::max(total.Signed(kMaximum), other.Signed(kMaximum)).value());
  AddSum(total, other, kSum);
}

// Readers learn of a NaN from the sum.
void MergeDoubles(Message& total, const Message& other) {
  const auto get = [](const Message& message, int field) { return message.Double(field).value(); };
  total.SetDouble(kMinimum, std::fmin(get(total, kMinimum), get(other, kMinimum)));
  total.SetDouble(kMaximum, std::fmax(get(total, kMaximum), get(other, kMaximum)));
  total.SetDouble(kSum, get(total, kSum) + get(other, kSum));
}

void MergeStrings(Message& total, const Message& other) {
  total.SetBytes(kMinimum, std::min(total.Bytes(kMinimum).value(), other.Bytes(kMinimum).value()));
  total.SetBytes(kMaximum, std::max(total.Bytes(kMaximum).value(), other.Bytes(kMaximum).value()));
  AddSum(total, other, kSum);
}

void MergeDecimals(Message& total, const Message& other, int scale) {
  const auto get = [&](const Message& message, int field) {
    return ParseDecimal(message.Bytes(field).value_or(""), Type::kMaxPrecision, scale);
  };
  const auto set = [&](int field, Int128 value) {
    std::string text;
    AppendTrimmedDecimal(text, value, scale);
    total.SetBytes(field, std::move(text));
  };
  set(kMinimum, std::min(get(total, kMinimum).value(), get(other, kMinimum).value()));
  set(kMaximum, std::max(get(total, kMaximum).value(), get(other, kMaximum).value()));
  const std::optional<Int128> left = get(total, kSum);
  const std::optional<Int128> right = get(other, kSum);
  Int128 sum = 0;
  if (left && right && !__builtin_add_overflow(*left, *right, &sum) &&
      Rescale(sum, scale, Type::kMaxPrecision, scale)) {
    set(kSum, sum);
  } else {
    total.Remove(kSum);
  }
}

// A bound is milliseconds, and one more than the nanoseconds past them. Those are left out when
// they are the loosest that they could be.
void MergeTimestamps(Message& total, const Message& other) {
  const auto get = [](const Message& message, int millis, int nanos, std::uint64_t loosest) {
    return std::pair(message.Signed(millis).value(), message.Unsigned(nanos).value_or(loosest));
  };
  const auto minimum = std::min(get(total, kMinimumMillis, kMinimumNanos, 1),
                                get(other, kMinimumMillis, kMinimumNanos, 1));
  const auto maximum = std::max(get(total, kMaximumMillis, kMaximumNanos, 1'000'000),
                                get(other, kMaximumMillis, kMaximumNanos, 1'000'000));
  total.SetSigned(kMinimumMillis, minimum.first);
  total.SetUnsigned(kMinimumNanos, minimum.second);
  total.SetSigned(kMaximumMillis, maximum.first);
  total.SetUnsigned(kMaximumNanos, maximum.second);
}

// The field that holds what is particular to a kind of column, if anything is.
std::optional<int> PartFor(orc::TypeKind kind) {
  switch (kind) {
    case orc::BOOLEAN:
      return kBoolean;
    case orc::BYTE:
    case orc::SHORT:
    case orc::INT:
    case orc::LONG:
      return kInteger;
    case orc::FLOAT:
    case orc::DOUBLE:
      return kDouble;
    case orc::STRING:
    case orc::VARCHAR:
    case orc::CHAR:
      return kString;
    case orc::BINARY:
      return kBinary;
    case orc::DECIMAL:
      return kDecimal;
    case orc::DATE:
      return kDate;
    case orc::TIMESTAMP:
    case orc::TIMESTAMP_INSTANT:
      return kTimestamp;
    default:
      return std::nullopt;
  }
}

void MergePart(int part, Message& total, const Message& other, const orc::Type& type) {
  switch (part) {
    case kBoolean:
      total.SetPacked(kTrueCount, {total.FirstPacked(kTrueCount).value() +
                                   other.FirstPacked(kTrueCount).value()});
      break;
    case kDouble:
      MergeDoubles(total, other);
      break;
    case kString:
      MergeStrings(total, other);
      break;
    case kBinary:
      AddSum(total, other, kBinarySum);
      break;
    case kDecimal:
      MergeDecimals(total, other, static_cast<int>(type.getScale()));
      break;
    case kTimestamp:
      MergeTimestamps(total, other);
      break;
    default:
      MergeIntegers(total, other);
  }
}

}  // namespace

Message MergeStatistics(const Message& left, const Message& right, const orc::Type& type) {
  const std::uint64_t left_values = left.Unsigned(kValues).value_or(0);
  const std::uint64_t right_values = right.Unsigned(kValues).value_or(0);
  Message total = left_values > 0 ? left : right;
  if (const std::optional<int> part = PartFor(type.getKind());
      part && left_values > 0 && right_values > 0) {
    Message merged = left.Child(*part);
    MergePart(*part, merged, right.Child(*part), type);
    total.SetChild(*part, merged);
  }
  total.SetUnsigned(kValues, left_values + right_values);
  total.SetUnsigned(kHasNull,
                    left.Unsigned(kHasNull).value_or(0) | right.Unsigned(kHasNull).value_or(0));
  return total;
}

}  // namespace skep::orc_format
