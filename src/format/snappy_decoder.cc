#include "format/snappy_decoder.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

#include "base/target_clones.h"

namespace skep {
namespace {

// A block is its decoded size, and then elements. Each is a literal, or a copy of earlier output.
// The low two bits of its first byte, the tag, say which.
enum SnappyElement { kSnappyLiteral, kSnappyNearCopy, kSnappyCopy, kSnappyFarCopy };

constexpr std::size_t kLongestInTag = 60;  // A longer literal's length follows the tag.
constexpr std::size_t kWidestElement = 64;

struct SnappyTag {
  std::uint8_t length;
  std::uint16_t offset_mask;   // For the two bytes after the tag.
  std::int32_t offset_in_tag;  // Negative for the rare kinds, which makes them look invalid.
};

constexpr auto kSnappyTags = [] {
  std::array<SnappyTag, 256> tags{};
  for (int tag = 0; tag < 256; ++tag) {
    const auto length = static_cast<std::uint8_t>((tag >> 2) + 1);
    if (tag % 4 == kSnappyLiteral && length <= kLongestInTag) {
      tags[tag] = {length, 0, kWidestElement};  // An offset that passes the checks.
    } else if (tag % 4 == kSnappyNearCopy) {
      tags[tag] = {static_cast<std::uint8_t>(4 + (tag >> 2) % 8), 0xFF, tag >> 5 << 8};
    } else if (tag % 4 == kSnappyCopy) {
      tags[tag] = {length, 0xFFFF, 0};
    } else {
      tags[tag] = {length, 0, -1};
    }
  }
  return tags;
}();

struct SnappyCursor {
  const std::uint8_t* in;
  const std::uint8_t* in_end;
  std::uint8_t* out_begin;
  std::uint8_t* out;
  std::uint8_t* out_end;
};

// Decodes elements until one is unusual, or either end is near. Literals and copies alternate at
// random, so it treats them alike: it picks a source, and copies more than enough.
SKEP_ALSO_FOR_AVX2 void DecodeUsualElements(SnappyCursor& cursor) {
  constexpr std::ptrdiff_t kMargin = kWidestElement + 1;
  if (cursor.in_end - cursor.in <= kMargin || cursor.out_end - cursor.out <= kMargin) {
    return;
  }
  using Half [[gnu::vector_size(kWidestElement / 2)]] = char;
  const std::uint8_t* in = cursor.in;
  std::uint8_t* out = cursor.out;
  const std::uint8_t* const in_limit = cursor.in_end - kMargin;
  const std::uint8_t* const out_limit = cursor.out_end - kMargin;
  const std::uint8_t* const out_begin = cursor.out_begin;
  do {
    const std::size_t first = in[0];
    const SnappyTag& tag = kSnappyTags[first];
    std::uint16_t next = 0;
    std::memcpy(&next, in + 1, sizeof next);
    const auto offset = static_cast<std::size_t>(next & tag.offset_mask) + tag.offset_in_tag;
    const std::size_t length = tag.length;
    if (offset < length || offset > static_cast<std::size_t>(out - out_begin)) [[unlikely]] {
      break;
    }
    const std::uintptr_t is_copy = -std::uintptr_t{first % 4 != kSnappyLiteral};
    const std::uint8_t* const sources[] = {in + 1, out - offset};
    const std::uint8_t* const source = sources[is_copy & 1];
    Half bytes;
    std::memcpy(&bytes, source, sizeof bytes);
    std::memcpy(out, &bytes, sizeof bytes);
    if (length > sizeof bytes) [[unlikely]] {
      std::memcpy(&bytes, source + sizeof bytes, sizeof bytes);
      std::memcpy(out + sizeof bytes, &bytes, sizeof bytes);
    }
    // From the tag, not the table: the next element would wait for the look-up.
    in += 1 + (first % 4) + (((first >> 2) + 1) & ~is_copy);
    out += length;
  } while (in < in_limit && out < out_limit);
  cursor.in = in;
  cursor.out = out;
}

bool TakeLittleEndian(SnappyCursor& cursor, std::size_t size, std::size_t& value) {
  if (static_cast<std::size_t>(cursor.in_end - cursor.in) < size) {
    return false;
  }
  value = 0;
  for (std::size_t i = 0; i < size; ++i) {
    value |= std::size_t{*cursor.in++} << (8 * i);
  }
  return true;
}

bool DecodeAnyElement(SnappyCursor& cursor) {
  const std::uint8_t first = *cursor.in++;
  const std::size_t room = cursor.out_end - cursor.out;
  std::size_t length = kSnappyTags[first].length;
  if (first % 4 == kSnappyLiteral) {
    if (length > kLongestInTag) {
      if (!TakeLittleEndian(cursor, length - kLongestInTag, length)) {
        return false;
      }
      ++length;
    }
    if (length > room || length > static_cast<std::size_t>(cursor.in_end - cursor.in)) {
      return false;
    }
    std::memcpy(cursor.out, cursor.in, length);
    cursor.in += length;
    cursor.out += length;
    return true;
  }
  std::size_t offset = 0;
  if (!TakeLittleEndian(cursor, first % 4 == kSnappyFarCopy ? 4 : first % 4, offset)) {
    return false;
  }
  offset += first % 4 == kSnappyNearCopy ? kSnappyTags[first].offset_in_tag : 0;
  if (length > room || offset == 0 ||
      offset > static_cast<std::size_t>(cursor.out - cursor.out_begin)) {
    return false;
  }
  // A copy that overlaps itself repeats a pattern. Each pass doubles how much of that there is.
  const std::uint8_t* const source = cursor.out - offset;
  while (length > 0) {
    const std::size_t size = std::min<std::size_t>(length, cursor.out - source);
    std::memcpy(cursor.out, source, size);
    cursor.out += size;
    length -= size;
  }
  return true;
}

}  // namespace

std::optional<std::size_t> DecodeSnappy(std::string_view block, std::span<char> out) {
  const auto* in = reinterpret_cast<const std::uint8_t*>(block.data());
  const std::uint8_t* const in_end = in + block.size();
  std::uint64_t size = 0;
  for (int shift = 0;; shift += 7) {
    if (in == in_end || shift > 28) {
      return std::nullopt;
    }
    size |= std::uint64_t{*in & 0x7FU} << shift;
    if (*in++ < 0x80) {
      break;
    }
  }
  if (size > out.size()) {
    return std::nullopt;
  }
  auto* const begin = reinterpret_cast<std::uint8_t*>(out.data());
  SnappyCursor cursor{in, in_end, begin, begin, begin + size};
  while (cursor.in != cursor.in_end) {
    DecodeUsualElements(cursor);
    if (!DecodeAnyElement(cursor)) {
      return std::nullopt;
    }
  }
  return cursor.out == cursor.out_end ? std::optional(size) : std::nullopt;
}

}  // namespace skep
