// Searching and comparing short texts, 16 bytes at a time. For a few dozen bytes, a call to memchr
// or memcmp costs more than the work. Nothing here reads outside the text.
#pragma once

#include <emmintrin.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace skep {

template <class Word>
[[gnu::always_inline]] inline Word LoadWord(const char* bytes) {
  Word word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

// Each test gives a bit for each byte, the lowest for the first.
class ByteBlock {
 public:
  static constexpr std::size_t kSize = 16;

  explicit ByteBlock(const char* bytes)
      : bytes_(_mm_loadu_si128(reinterpret_cast<const __m128i*>(bytes))) {}

  // Of a text that is too short for a block, and then zeros.
  [[gnu::always_inline]] explicit ByteBlock(std::string_view text) {
    const std::size_t size = text.size();
    const auto at = [&]<class Word>(Word, std::size_t offset) {
      return std::uint64_t{LoadWord<Word>(text.data() + offset)} << (8 * offset);
    };
    std::uint64_t low = 0;
    std::uint64_t high = 0;
    if (size >= 8) {
      low = LoadWord<std::uint64_t>(text.data());
      high = LoadWord<std::uint64_t>(text.data() + size - 8) >> (8 * (kSize - 1 - size)) >> 8;
    } else if (size >= 4) {
      low = at(std::uint32_t{}, 0) | at(std::uint32_t{}, size - 4);
    } else if (size > 0) {
      low = at(std::uint8_t{}, 0) | at(std::uint8_t{}, size / 2) | at(std::uint8_t{}, size - 1);
    }
    bytes_ = _mm_set_epi64x(static_cast<std::int64_t>(high), static_cast<std::int64_t>(low));
  }

  unsigned Equal(char byte) const {
    return _mm_movemask_epi8(_mm_cmpeq_epi8(bytes_, _mm_set1_epi8(byte)));
  }
  unsigned BeyondAscii() const { return _mm_movemask_epi8(bytes_); }

 private:
  __m128i bytes_;
};

// What `test` says of the block that starts at `from`, which is within the text. There are no bits
// for places beyond the text's end.
template <class Test>
[[gnu::always_inline]] inline unsigned TestBlock(std::string_view text, std::size_t from,
                                                 Test test) {
  if (text.size() < ByteBlock::kSize) {
    return (test(ByteBlock(text)) & ((1U << text.size()) - 1)) >> from;
  }
  const std::size_t start = std::min(from, text.size() - ByteBlock::kSize);
  return test(ByteBlock(text.data() + start)) >> (from - start);
}

// The first place at or after `from` that passes the test, or npos.
template <class Test>
[[gnu::always_inline]] inline std::size_t FindFirst(std::string_view text, std::size_t from,
                                                    Test test) {
  for (; from < text.size(); from += ByteBlock::kSize) {
    if (const unsigned found = TestBlock(text, from, test); found != 0) {
      return from + std::countr_zero(found);
    }
  }
  return std::string_view::npos;
}

inline auto IsByte(char byte) {
  return [byte](ByteBlock block) { return block.Equal(byte); };
}

[[gnu::always_inline]] inline std::size_t FindByte(std::string_view text, char byte,
                                                   std::size_t from = 0) {
  return FindFirst(text, from, IsByte(byte));
}

[[gnu::always_inline]] inline bool SameText(std::string_view left, std::string_view right) {
  const std::size_t size = left.size();
  const auto same_ends = [&]<class Word>(Word) {
    const std::size_t last = size - sizeof(Word);
    return LoadWord<Word>(left.data()) == LoadWord<Word>(right.data()) &&
           LoadWord<Word>(left.data() + last) == LoadWord<Word>(right.data() + last);
  };
  if (size != right.size()) {
    return false;
  }
  if (size > 16) {
    return std::memcmp(left.data(), right.data(), size) == 0;
  }
  return size >= 8   ? same_ends(std::uint64_t{})
         : size >= 4 ? same_ends(std::uint32_t{})
         : size >= 2 ? same_ends(std::uint16_t{})
                     : size == 0 || left[0] == right[0];
}

// Calls `visit(place)` for each place at or after `from` where `wanted` starts, overlapping or not,
// until it returns false. `wanted` is not empty.
template <class Visit>
[[gnu::always_inline]] inline void VisitOccurrences(std::string_view text, std::string_view wanted,
                                                    std::size_t from, Visit visit) {
  if (text.size() < wanted.size()) {
    return;
  }
  const std::size_t last = wanted.size() - 1;
  const std::string_view firsts(text.data(), text.size() - last);
  const std::string_view lasts(text.data() + last, firsts.size());
  for (; from < firsts.size(); from += ByteBlock::kSize) {
    unsigned candidates = TestBlock(firsts, from, IsByte(wanted[0]));
    if (last > 0) {
      candidates &= TestBlock(lasts, from, IsByte(wanted[last]));
    }
    for (; candidates != 0; candidates &= candidates - 1) {
      const std::size_t place = from + std::countr_zero(candidates);
      if ((last < 2 || SameText({text.data() + place, wanted.size()}, wanted)) && !visit(place)) {
        return;
      }
    }
  }
}

// As std::string_view::find.
inline std::size_t FindText(std::string_view text, std::string_view wanted, std::size_t from = 0) {
  if (wanted.empty()) {
    return from <= text.size() ? from : std::string_view::npos;
  }
  std::size_t first = std::string_view::npos;
  VisitOccurrences(text, wanted, from, [&](std::size_t place) {
    first = place;
    return false;
  });
  return first;
}

}  // namespace skep
