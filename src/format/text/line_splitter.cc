#include "format/text/line_splitter.h"

#include <algorithm>
#include <bit>

#include "format/text/line_blocks.h"
#include "skep/column.h"

// Highway compiles this file once for each instruction set. Those left out would gain nothing over
// the next one down, and scalable vectors do not give their masks as bits.
#define HWY_DISABLED_TARGETS                                                                   \
  (HWY_SSSE3 | HWY_SSE4 | HWY_AVX3_DL | HWY_AVX3_ZEN4 | HWY_AVX3_SPR | HWY_AVX10_2 | HWY_SVE | \
   HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "format/text/line_splitter.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace skep::text::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr int kWindow = 64;

// A bit for each of the next kWindow bytes.
HWY_INLINE std::uint64_t Match(const char* text, char byte) {
  const hn::CappedTag<std::uint8_t, kWindow> tag;
  const auto wanted = hn::Set(tag, static_cast<std::uint8_t>(byte));
  std::uint64_t bits = 0;
  HWY_UNROLL(4)
  for (std::size_t i = 0; i < kWindow; i += hn::Lanes(tag)) {
    const auto bytes = hn::LoadU(tag, reinterpret_cast<const std::uint8_t*>(text) + i);
    bits |= hn::BitsFromMask(tag, hn::Eq(bytes, wanted)) << i;
  }
  return bits;
}

// The bytes that follow an escape. `carry` is 1 if the window before ended in one.
HWY_INLINE std::uint64_t EscapedBytes(std::uint64_t escapes, std::uint64_t& carry) {
  std::uint64_t escaped = carry;
  carry = 0;
  for (escapes &= ~escaped; escapes != 0; escapes &= ~escaped) {
    const std::uint64_t first = escapes & -escapes;
    escapes ^= first;
    escaped |= first << 1;
    carry = first >> (kWindow - 1);
  }
  return escaped;
}

// Writes `count` offsets and up to three more that mean nothing, which saves most branches.
HWY_INLINE void WriteOffsets(std::uint64_t bits, std::int32_t base, int count, std::int32_t* out) {
  for (int done = 0; done < count; done += 4) {
    HWY_UNROLL(4)
    for (int i = 0; i < 4; ++i) {
      out[done + i] = base + std::countr_zero(bits);
      bits &= bits - 1;
    }
  }
}

// Returns the number of lines, and takes them off `lines`.
template <bool kAreRecords>
HWY_INLINE std::size_t SplitRows(std::string_view& lines, const std::uint32_t* record_sizes,
                                 std::size_t max_rows, char separator, std::optional<char> escape,
                                 int separators, std::int32_t* bounds, std::size_t& blank_lines) {
  const char* const text = lines.data();
  const auto size = static_cast<std::int32_t>(lines.size());
  std::int32_t start = 0;
  std::size_t rows = 0;
  std::size_t blanks = 0;
  for (; rows < max_rows && start < size; ++rows) {
    *bounds++ = start - 1;
    int found = 0;
    std::uint64_t carry = 0;
    std::uint64_t line_ends = 0;
    std::int32_t window = start - kWindow;
    while (line_ends == 0) {
      window += kWindow;
      if constexpr (kAreRecords) {
        const std::uint32_t left = record_sizes[rows] - (window - start);
        line_ends = left < kWindow ? std::uint64_t{1} << left : 0;
      } else {
        line_ends = Match(text + window, '\n') | Match(text + window, '\r');
      }
      if (found < separators) {
        const std::uint64_t in_line = (line_ends - 1) & ~line_ends;
        std::uint64_t bits = Match(text + window, separator) & in_line;
        if (escape) {
          bits &= ~EscapedBytes(Match(text + window, *escape) & in_line & ~bits, carry);
        }
        const int count = std::min(std::popcount(bits), separators - found);
        WriteOffsets(bits, window, count, bounds + found);
        found += count;
      }
    }
    const std::int32_t end = window + std::countr_zero(line_ends);
    for (; found <= separators; ++found) {
      bounds[found] = end;
    }
    bounds += found;
    blanks += end == start ? 1 : 0;
    start = end + 1;
    if (text[end] == '\r' && start < size && text[start] == '\n') {
      ++start;
    }
  }
  lines.remove_prefix(start);
  blank_lines = blanks;
  return rows;
}

std::size_t SplitLines(Block& block, std::size_t max_rows, char separator,
                       std::optional<char> escape, int separators, std::int32_t* bounds,
                       std::size_t& blank_lines) {
  if (block.record_sizes.empty()) {
    return SplitRows<false>(block.text, nullptr, max_rows, separator, escape, separators, bounds,
                            blank_lines);
  }
  const std::size_t rows = SplitRows<true>(block.text, block.record_sizes.data(), max_rows,
                                           separator, escape, separators, bounds, blank_lines);
  block.record_sizes = block.record_sizes.subspan(rows);
  return rows;
}

}  // namespace
}  // namespace skep::text::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace skep::text {
namespace {

HWY_EXPORT(SplitLines);

// Few enough that the offsets and their lines stay in the nearest cache for every column.
constexpr std::size_t kOffsetsAtOnce = 4096;
constexpr std::size_t kMinRowsAtOnce = 32;
constexpr std::size_t kSpareOffsets = 3;

}  // namespace

LineSplitter::LineSplitter(char separator, std::optional<char> escape, std::size_t separators)
    : separator_(separator),
      escape_(escape),
      stride_(separators + 2),
      capacity_(std::clamp(kOffsetsAtOnce / stride_, kMinRowsAtOnce, kBatchRows)) {
  bounds_.resize(capacity_ * stride_ + kSpareOffsets);
}

std::size_t LineSplitter::Split(Block& block, std::size_t max_rows) {
  text_ = block.text.data();
  rows_ =
      HWY_DYNAMIC_DISPATCH(SplitLines)(block, std::min(max_rows, capacity_), separator_, escape_,
                                       static_cast<int>(stride_ - 2), bounds_.data(), blank_lines_);
  return rows_;
}

}  // namespace skep::text
#endif
