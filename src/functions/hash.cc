#include "functions/hash.h"

#include <algorithm>
#include <array>
#include <bit>
#include <string>

#include "functions/java.h"
#include "types/binary_forms.h"
#include "types/datetime.h"

namespace skep {
namespace {

using std::int32_t;
using std::int64_t;
using std::uint32_t;

int32_t Polynomial(int32_t hash, std::string_view bytes) {
  for (const char byte : bytes) {
    hash = hash * 31 + static_cast<std::int8_t>(byte);
  }
  return hash;
}

// Murmur3 for x86. Hive has a seed of its own, and sign-extends the bytes of the tail.
template <uint32_t kSeed = 104'729, class TailByte = std::int8_t>
int32_t Murmur(std::string_view bytes) {
  const auto scramble = [](uint32_t word) {
    return std::rotl(word * 0xCC9E2D51U, 15) * 0x1B873593U;
  };
  uint32_t hash = kSeed;
  std::size_t at = 0;
  for (; at + 4 <= bytes.size(); at += 4) {
    uint32_t word = 0;
    std::memcpy(&word, bytes.data() + at, 4);
    hash = std::rotl(hash ^ scramble(word), 13) * 5 + 0xE6546B64U;
  }
  uint32_t tail = 0;
  for (int shift = 0; at < bytes.size(); ++at, shift += 8) {
    tail ^= static_cast<uint32_t>(int32_t{static_cast<TailByte>(bytes[at])}) << shift;
  }
  hash ^= scramble(tail) ^ static_cast<uint32_t>(bytes.size());
  hash = (hash ^ hash >> 16) * 0x85EBCA6BU;
  hash = (hash ^ hash >> 13) * 0xC2B2AE35U;
  return static_cast<int32_t>(hash ^ hash >> 16);
}

template <class T>
std::array<char, sizeof(T)> BigEndian(T value) {
  auto bytes = std::bit_cast<std::array<char, sizeof(T)>>(value);
  std::ranges::reverse(bytes);
  return bytes;
}

template <class T>
int32_t MurmurOfNumber(T value) {
  const auto bytes = BigEndian(value);
  return Murmur({bytes.data(), bytes.size()});
}

int32_t HashDecimal(Int128 unscaled, int scale, HashVersion version) {
  for (; scale > 0 && unscaled % 10 == 0; --scale) {
    unscaled /= 10;
  }
  if (version == HashVersion::kTwo) {
    return Murmur(DecimalBytes(unscaled));
  }
  const Int128 magnitude = unscaled < 0 ? -unscaled : unscaled;
  int32_t hash = 0;
  for (int shift = 96; shift >= 0; shift -= 32) {
    hash = hash * 31 + static_cast<int32_t>(magnitude >> shift);
  }
  return (unscaled < 0 ? -hash : hash) * 31 + scale;
}

int32_t MurmurOfTimestamp(Int128 timestamp) {
  std::string bytes;
  AppendTimestampBytes(bytes, timestamp);
  return Murmur(bytes);
}

int32_t HashInstant(Int128 instant) {
  const auto [seconds, nanos] = SplitNanos(instant);
  return HashOfLong(seconds << 30 | nanos);
}

int32_t HashValue(const ColumnView& column, std::size_t row, HashVersion version,
                  const TimeZone& zone);

int32_t HashNested(const ColumnView& column, std::size_t row, HashVersion version,
                   const TimeZone& zone) {
  int32_t hash = 0;
  if (column.type.kind() == TypeKind::kUnion) {
    const auto tag = column.children[0].Get<std::uint8_t>(row);
    return HashValue(column.children.at(tag + 1), row, version, zone);
  }
  if (column.type.kind() == TypeKind::kStruct) {
    for (const ColumnView& field : column.children) {
      hash = hash * 31 + HashValue(field, row, version, zone);
    }
    return hash;
  }
  const auto entry = column.Get<ListEntry>(row);
  const ColumnView& elements = column.children[0];
  for (std::size_t i = entry.offset; i < entry.offset + entry.length; ++i) {
    if (column.type.kind() == TypeKind::kArray) {
      hash = hash * 31 + HashValue(elements, i, version, zone);
    } else {
      hash += HashValue(elements.children[0], i, version, zone) ^
              HashValue(elements.children[1], i, HashVersion::kOne, zone);
    }
  }
  return hash;
}

int32_t HashValue(const ColumnView& column, std::size_t row, HashVersion version,
                  const TimeZone& zone) {
  using enum TypeKind;
  if (column.IsNull(row)) {
    return 0;
  }
  const bool first = version == HashVersion::kOne;
  switch (column.type.kind()) {
    case kBoolean:
    case kTinyInt:
      return column.Get<std::int8_t>(row);
    case kSmallInt:
      return first ? column.Get<std::int16_t>(row) : MurmurOfNumber(column.Get<std::int16_t>(row));
    case kInt:
    case kDate:
    case kIntervalYearMonth:
      return first ? column.Get<int32_t>(row) : MurmurOfNumber(column.Get<int32_t>(row));
    case kBigInt:
      return first ? HashOfLong(column.Get<int64_t>(row))
                   : MurmurOfNumber(column.Get<int64_t>(row));
    // Version 2 takes the bits for an integer, and converts that number back.
    case kFloat: {
      const auto bits = CanonicalBits<int32_t>(column.Get<float>(row));
      return first ? bits : MurmurOfNumber(static_cast<float>(bits));
    }
    case kDouble: {
      const auto bits = CanonicalBits<int64_t>(column.Get<double>(row));
      return first ? HashOfLong(bits) : MurmurOfNumber(static_cast<double>(bits));
    }
    case kDecimal:
      return HashDecimal(column.GetInteger(row), column.type.scale(), version);
    case kString:
    case kVarchar:
    case kChar:
    case kBinary: {
      const auto bytes = column.Get<std::string_view>(row);
      return first ? Polynomial(column.type.kind() == kString ? 0 : 1, bytes) : Murmur(bytes);
    }
    case kTimestamp:
      return first ? HashInstant(zone.ToLegacyInstant(column.Get<Int128>(row)))
                   : MurmurOfTimestamp(column.Get<Int128>(row));
    case kTimestampLocalTz:
    case kIntervalDayTime:
      return HashInstant(column.Get<Int128>(row));
    default:
      return HashNested(column, row, version, zone);
  }
}

}  // namespace

void HashRows(std::span<const ColumnView> columns, HashVersion version, std::span<int32_t> hashes,
              const TimeZone& zone) {
  std::ranges::fill(hashes, 0);
  for (const ColumnView& column : columns) {
    for (std::size_t row = 0; row < hashes.size(); ++row) {
      hashes[row] = CombineHashes(hashes[row], HashValue(column, row, version, zone));
    }
  }
}

std::int32_t Murmur3(std::string_view bytes) {
  return Murmur<0, std::uint8_t>(bytes);
}

}  // namespace skep
