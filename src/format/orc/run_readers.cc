#include "format/orc/run_readers.h"

#include <emmintrin.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include <orc/Exceptions.hh>

#include "base/target_clones.h"

namespace skep::orc_format {
namespace {

// By the five-bit code of a run's header.
constexpr std::array<int, 32> kBitWidths = {1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11,
                                            12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22,
                                            23, 24, 26, 28, 30, 32, 40, 48, 56, 64};

std::uint64_t LoadWord(const std::uint8_t* bytes) {
  std::uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

// The first `bits` from the bit `skipped` of `bytes`. Together they are at most 64.
std::uint64_t LoadBits(const std::uint8_t* bytes, int skipped, int bits) {
  return __builtin_bswap64(LoadWord(bytes)) << skipped >> (64 - bits);
}

std::int64_t FromZigZag(std::uint64_t stored) {
  return static_cast<std::int64_t>((stored >> 1) ^ -(stored & 1));
}

// Writes a multiple of eight values.
template <int kBits>
void UnpackEights(const std::uint8_t* bytes, std::size_t count, std::int64_t* out) {
  for (std::size_t done = 0; done < count; done += 8, bytes += kBits) {
#pragma GCC unroll 8
    for (int i = 0; i < 8; ++i) {
      out[done + i] =
          static_cast<std::int64_t>(LoadBits(bytes + i * kBits / 8, i * kBits % 8, kBits));
    }
  }
}

// Returns the byte after the values.
const std::uint8_t* UnpackBits(const std::uint8_t* bytes, std::size_t code, std::size_t count,
                               std::int64_t* out) {
  static constexpr auto kUnpackers = []<std::size_t... kCodes>(std::index_sequence<kCodes...>) {
    return std::array{&UnpackEights<kBitWidths[kCodes]>...};
  }(std::make_index_sequence<kBitWidths.size()>());
  kUnpackers[code](bytes, count, out);
  return bytes + (count * kBitWidths[code] + 7) / 8;
}

[[gnu::always_inline]] inline std::uint64_t TakeVarint(const std::uint8_t*& bytes) {
  std::uint64_t value = 0;
  for (int shift = 0; shift < 64; shift += 7) {
    value |= std::uint64_t{*bytes & 0x7FU} << shift;
    if (*bytes++ < 0x80) {
      return value;
    }
  }
  throw orc::ParseError("a number is too long");
}

// The number that `word` starts with, and that ends within it.
std::uint64_t JoinSevens(std::uint64_t word) {
  const std::uint64_t ends = ~word & 0x8080808080808080;
  word &= ends ^ (ends - 1);
  word = (word & 0x007F007F007F007F) | (word & 0x7F007F007F007F00) >> 1;
  word = (word & 0x00003FFF00003FFF) | (word & 0x3FFF00003FFF0000) >> 2;
  return (word & 0x000000000FFFFFFF) | (word & 0x0FFFFFFF00000000) >> 4;
}

// A bit for each of 64 bytes, set where a number ends.
std::uint64_t VarintEnds(const std::uint8_t* bytes) {
  std::uint64_t goes_on = 0;
#pragma GCC unroll 4
  for (int i = 0; i < 64; i += 16) {
    const __m128i sixteen = _mm_loadu_si128(reinterpret_cast<const __m128i*>(bytes + i));
    goes_on |= static_cast<std::uint64_t>(_mm_movemask_epi8(sixteen)) << i;
  }
  return ~goes_on;
}

// Copies the word that each number starts, until one is near that is longer than a word. Finding
// the ends of many at once spares each the wait for the one before.
std::size_t GatherShortVarints(StreamReader& stream, std::span<std::int64_t> words) {
  std::size_t count = 0;
  while (count < words.size()) {
    const std::uint8_t* const bytes = stream.Peek();
    std::uint64_t ends = VarintEnds(bytes);
    std::uint64_t long_starts = ~ends & ~ends >> 1;
    long_starts &= long_starts >> 2;
    if ((long_starts & long_starts >> 4) != 0) {
      break;
    }
    int start = 0;
    for (; ends != 0 && count < words.size(); ends &= ends - 1) {
      words[count++] = static_cast<std::int64_t>(LoadWord(bytes + start));
      start = std::countr_zero(ends) + 1;
    }
    stream.SkipTo(bytes + start);
  }
  return count;
}

SKEP_ALSO_FOR_AVX2 void DecodeShortVarints(std::span<std::int64_t> words) {
  for (std::int64_t& word : words) {
    word = FromZigZag(JoinSevens(word));
  }
}

SKEP_ALSO_FOR_AVX2 void RestoreSigns(std::span<std::int64_t> values) {
  for (std::int64_t& value : values) {
    value = FromZigZag(value);
  }
}

SKEP_ALSO_FOR_AVX2 void FillSeries(std::span<std::int64_t> out, std::int64_t first,
                                   std::int64_t step) {
  for (std::int64_t& value : out) {
    value = std::exchange(first, first + step);
  }
}

void ReadEveryVarint(StreamReader& stream, std::span<std::int64_t> out) {
  while (!out.empty()) {
    const std::size_t count = GatherShortVarints(stream, out);
    DecodeShortVarints(out.first(count));
    out = out.subspan(count);
    // Long ones seldom come alone.
    for (int i = 0; i < 8 && !out.empty(); ++i, out = out.subspan(1)) {
      const std::uint8_t* number = stream.Peek();
      out[0] = FromZigZag(TakeVarint(number));
      stream.SkipTo(number);
    }
  }
}

// Counts the numbers that end in each 64 bytes, and decodes only those that are picked.
SKEP_ALSO_FOR_AVX2 void PickVarints(StreamReader& stream, const Picks& picks, std::int64_t* out) {
  const std::uint32_t* place = picks.places.data();
  const std::uint32_t* const last = place + picks.places.size();
  for (std::size_t done = 0; done < picks.count;) {
    const std::uint8_t* const bytes = stream.Peek();
    const std::uint64_t ends = VarintEnds(bytes);
    if (ends == 0) {
      throw orc::ParseError("a number is too long");
    }
    const std::size_t found = std::popcount(ends);
    const std::size_t end = std::min(done + found, picks.count);
    std::uint64_t starts = ends << 1 | 1;  // Of the numbers from `done` on.
    const auto pass_to = [&](std::size_t number) {
      for (; done < number; ++done) {
        starts &= starts - 1;
      }
      return bytes + std::countr_zero(starts);
    };
    const std::size_t after_all = done + found;
    for (; place != last && *place < end; ++place) {
      const std::uint8_t* number = pass_to(*place);
      const std::uint64_t word = LoadWord(number);
      const bool is_short = (~word & 0x8080808080808080) != 0;
      *out++ = FromZigZag(is_short ? JoinSevens(word) : TakeVarint(number));
    }
    stream.SkipTo(end == after_all ? bytes + std::bit_width(ends) : pass_to(end));
    done = end;
  }
}

std::size_t WidthCodeOf(const std::uint8_t* run) {
  return run[0] >> 1 & 0x1F;
}

std::size_t LengthOf(const std::uint8_t* run) {
  return ((run[0] & 1U) << 8 | run[1]) + 1;
}

}  // namespace

std::span<const std::int64_t> IntegerRunReader::Next(std::size_t count) {
  if (size_ - taken_ < count) {
    std::memmove(values_.data(), values_.data() + taken_, (size_ - taken_) * sizeof values_[0]);
    size_ -= std::exchange(taken_, 0);
  }
  while (size_ - taken_ < count) {
    ReadRun();
  }
  return {values_.data() + std::exchange(taken_, taken_ + count), count};
}

// Takes values out of a repeat, a plainly packed run or an even series without decoding the rest.
void IntegerRunReader::Pick(const Picks& picks, std::int64_t* out) {
  const std::uint32_t* place = picks.places.data();
  const std::uint32_t* const last = place + picks.places.size();
  const auto signed_if_need_be = [is_signed = is_signed_](std::uint64_t stored) {
    return is_signed ? FromZigZag(stored) : static_cast<std::int64_t>(stored);
  };
  for (std::size_t done = 0; done < picks.count;) {
    if (taken_ == size_) {
      taken_ = size_ = 0;
      const std::uint8_t* run = stream_.Peek();
      const int kind = run[0] >> 6;
      const std::size_t length = kind == 0 ? (run[0] & 7) + 3 : LengthOf(run);
      const bool is_whole = length <= picks.count - done;
      if (is_whole && kind == 0) {
        const int bytes = (run[0] >> 3 & 7) + 1;
        for (done += length; place != last && *place < done; ++place) {
          *out++ = signed_if_need_be(LoadBits(run + 1, 0, 8 * bytes));
        }
        stream_.SkipTo(run + 1 + bytes);
        continue;
      }
      if (is_whole && kind == 1) {
        const int width = kBitWidths[WidthCodeOf(run)];
        for (; place != last && *place < done + length; ++place) {
          const std::size_t bit = (*place - done) * width;
          *out++ = signed_if_need_be(LoadBits(run + 2 + bit / 8, static_cast<int>(bit % 8), width));
        }
        stream_.SkipTo(run + 2 + (length * width + 7) / 8);
        done += length;
        continue;
      }
      if (is_whole && kind == 3 && WidthCodeOf(run) == 0) {
        run += 2;
        const std::int64_t first = signed_if_need_be(TakeVarint(run));
        const std::int64_t step = FromZigZag(TakeVarint(run));
        for (; place != last && *place < done + length; ++place) {
          *out++ = first + step * static_cast<std::int64_t>(*place - done);
        }
        stream_.SkipTo(run);
        done += length;
        continue;
      }
      ReadRun();
    }
    const std::size_t length = std::min(size_ - taken_, picks.count - done);
    for (; place != last && *place < done + length; ++place) {
      *out++ = values_[taken_ + *place - done];
    }
    taken_ += length;
    done += length;
  }
}

bool IntegerRunReader::SkipRepeats(std::int64_t value, std::size_t count) {
  const auto is_other = [&](std::int64_t one) { return one != value; };
  const std::size_t ready = std::min(count, size_ - taken_);
  if (count > kBatchRows ||
      std::ranges::any_of(std::span(values_).subspan(taken_, ready), is_other)) {
    return false;
  }
  // A long repeat is stored as a series with no step. The window holds all that a batch can need.
  const std::uint8_t* run = stream_.Peek();
  for (std::size_t found = ready; found < count;) {
    const std::size_t length = LengthOf(run);
    if (run[0] >> 1 != 0x60 || length < kLongestRun / 8) {
      return false;
    }
    run += 2;
    const std::uint64_t stored = TakeVarint(run);
    if (is_other(is_signed_ ? FromZigZag(stored) : static_cast<std::int64_t>(stored)) ||
        *run++ != 0) {
      return false;
    }
    found += length;
  }
  Skip(count);
  return true;
}

inline void IntegerRunReader::ReadRun() {
  const std::uint8_t* run = stream_.Peek();
  const int kind = run[0] >> 6;
  stream_.SkipTo(kind == 0   ? ReadRepeat(run)
                 : kind == 1 ? ReadDirect(run)
                 : kind == 2 ? ReadPatched(run)
                             : ReadDelta(run));
}

const std::uint8_t* IntegerRunReader::ReadRepeat(const std::uint8_t* run) {
  constexpr std::size_t kMostRepeats = 10;
  const int bytes = (run[0] >> 3 & 7) + 1;
  const std::uint64_t stored = LoadBits(run + 1, 0, 8 * bytes);
  std::fill_n(&values_[size_], kMostRepeats,
              is_signed_ ? FromZigZag(stored) : static_cast<std::int64_t>(stored));
  size_ += (run[0] & 7) + 3;
  return run + 1 + bytes;
}

const std::uint8_t* IntegerRunReader::ReadDirect(const std::uint8_t* run) {
  const std::size_t count = LengthOf(run);
  std::int64_t* out = &values_[std::exchange(size_, size_ + count)];
  const std::uint8_t* end = UnpackBits(run + 2, WidthCodeOf(run), count, out);
  if (is_signed_) {
    RestoreSigns({out, count});
  }
  return end;
}

// Offsets from a base, of which a few have further high bits in a list of patches.
const std::uint8_t* IntegerRunReader::ReadPatched(const std::uint8_t* run) {
  const std::size_t count = LengthOf(run);
  const int width = kBitWidths[WidthCodeOf(run)];
  const int base_bits = 8 * ((run[2] >> 5) + 1);
  const int patch_bits = kBitWidths[run[2] & 0x1F];
  const int entry_bits = patch_bits + (run[3] >> 5) + 1;
  const std::size_t patch_count = run[3] & 0x1F;
  if (entry_bits > 64 || width == 64 || patch_count == 0) {
    throw orc::ParseError("a run has impossible patches");
  }
  const auto magnitude = static_cast<std::int64_t>(LoadBits(run + 4, 1, base_bits - 1));
  const std::int64_t base = run[4] >= 0x80 ? -magnitude : magnitude;

  std::int64_t* out = &values_[std::exchange(size_, size_ + count)];
  const std::uint8_t* end = UnpackBits(run + 4 + base_bits / 8, WidthCodeOf(run), count, out);
  std::array<std::int64_t, 32> entries;
  const std::size_t code = std::ranges::lower_bound(kBitWidths, entry_bits) - kBitWidths.begin();
  end = UnpackBits(end, code, patch_count, entries.data());
  std::size_t index = 0;
  for (const std::uint64_t entry : std::span(entries).first(patch_count)) {
    index += entry >> patch_bits;
    if (index >= count) {
      throw orc::ParseError("a patch lies outside its run");
    }
    out[index] |=
        static_cast<std::int64_t>((entry & ((std::uint64_t{1} << patch_bits) - 1)) << width);
  }
  for (std::size_t i = 0; i < count; ++i) {
    out[i] += base;
  }
  return end;
}

const std::uint8_t* IntegerRunReader::ReadDelta(const std::uint8_t* run) {
  const std::size_t count = LengthOf(run);
  const std::size_t code = WidthCodeOf(run);
  const std::uint8_t* next = run + 2;
  const std::uint64_t stored = TakeVarint(next);
  std::int64_t value = is_signed_ ? FromZigZag(stored) : static_cast<std::int64_t>(stored);
  const std::int64_t step = FromZigZag(TakeVarint(next));
  std::int64_t* out = &values_[std::exchange(size_, size_ + count)];
  if (code == 0) {
    FillSeries({out, count}, value, step);
    return next;
  }
  if (count < 2) {
    throw orc::ParseError("a run of differences is too short");
  }
  out[0] = value;
  out[1] = value += step;
  next = UnpackBits(next, code, count - 2, out + 2);
  const std::int64_t sign = step < 0 ? -1 : 1;
  for (std::size_t i = 2; i < count; ++i) {
    out[i] = value += sign * out[i];
  }
  return next;
}

void ByteRunReader::Read(std::span<char> out) {
  while (!out.empty()) {
    if (left_ == 0) {
      const std::uint8_t* run = stream_.Peek();
      repeats_ = run[0] < 0x80;
      left_ = repeats_ ? run[0] + 3 : 0x100 - run[0];
      repeated_ = static_cast<char>(run[1]);
      stream_.SkipTo(run + (repeats_ ? 2 : 1));
    }
    const std::span<char> part = out.first(std::min(left_, out.size()));
    if (repeats_) {
      std::ranges::fill(part, repeated_);
    } else {
      stream_.Read(part);
    }
    left_ -= part.size();
    out = out.subspan(part.size());
  }
}

void ByteRunReader::ReadBits(std::span<char> out) {
  const auto give_kept_bits = [&] {
    for (; bits_ > 0 && !out.empty(); out = out.subspan(1)) {
      out[0] = static_cast<char>(byte_ >> --bits_ & 1);
    }
  };
  give_kept_bits();
  std::array<char, kBatchRows / 8> packed;
  while (out.size() >= 8) {
    const std::span<char> whole = std::span(packed).first(std::min(packed.size(), out.size() / 8));
    Read(whole);
    for (const char byte : whole) {
      // The product has each bit at the top of a byte of its own, the highest first.
      const std::uint64_t spread =
          (static_cast<std::uint8_t>(byte) * 0x8040201008040201 & 0x8080808080808080) >> 7;
      std::memcpy(out.data(), &spread, sizeof spread);
      out = out.subspan(8);
    }
  }
  if (!out.empty()) {
    Read({reinterpret_cast<char*>(&byte_), 1});
    bits_ = 8;
    give_kept_bits();
  }
}

void ReadVarints(StreamReader& stream, const Picks& picks, std::int64_t* out) {
  picks.all ? ReadEveryVarint(stream, {out, picks.count}) : PickVarints(stream, picks, out);
}

}  // namespace skep::orc_format
