#include "format/orc/runs.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

namespace skep::orc_format {
namespace {

using Integers = std::span<const std::int64_t>;

constexpr std::size_t kLongestRun = 512;
// Below this, evenly spaced values are cheaper packed with their neighbours.
constexpr std::size_t kShortestSeries = 12;

enum class RunKind { kDirect = 1, kDelta = 3 };

struct BitWidth {
  int bits;
  int code;
};

std::uint64_t ZigZag(std::int64_t value) {
  return static_cast<std::uint64_t>((value << 1) ^ (value >> 63));
}

void AppendVarint(std::string& out, std::uint64_t value) {
  for (; value >= 0x80; value >>= 7) {
    out += static_cast<char>(value | 0x80);
  }
  out += static_cast<char>(value);
}

// Those that the specification has not deprecated.
BitWidth WidthFor(std::uint64_t all_bits) {
  static constexpr auto kWidths = std::to_array<BitWidth>({{1, 0},
                                                           {2, 1},
                                                           {4, 3},
                                                           {8, 7},
                                                           {16, 15},
                                                           {24, 23},
                                                           {32, 27},
                                                           {40, 28},
                                                           {48, 29},
                                                           {56, 30},
                                                           {64, 31}});
  return *std::ranges::lower_bound(kWidths, static_cast<int>(std::bit_width(all_bits)), {},
                                   &BitWidth::bits);
}

// Encodes up to one longest run's worth of values, as one run or several.
class RunWriter {
 public:
  RunWriter(std::string& out, bool is_signed) : out_(out), is_signed_(is_signed) {}

  void Write(Integers values) {
    std::uint64_t all_bits = 0;
    for (const std::int64_t value : values) {
      all_bits |= ZigZag(value);
    }
    // A step between such values could overflow in a reader.
    if (std::bit_width(all_bits) > 62) {
      return WriteDirect(values);
    }
    std::size_t written = 0;
    // Every series that is long enough has three values that start at one of these places.
    for (std::size_t probe = 0; probe + 2 < values.size(); probe += kShortestSeries - 2) {
      const std::int64_t step = values[probe + 1] - values[probe];
      if (probe < written || values[probe + 2] - values[probe + 1] != step) {
        continue;
      }
      std::size_t first = probe;
      while (first > written && values[first] - values[first - 1] == step) {
        --first;
      }
      std::size_t end = probe + 3;
      while (end < values.size() && values[end] - values[end - 1] == step) {
        ++end;
      }
      if (end - first < kShortestSeries) {
        continue;
      }
      WriteUneven(values.subspan(written, first - written));
      StartDelta(values.subspan(first, end - first), 0);
      written = end;
    }
    WriteUneven(values.subspan(written));
  }

  void WriteRepeated(std::int64_t value, std::size_t count) {
    StartRun(RunKind::kDelta, 0, count);
    AppendVarint(out_, Stored(value));
    AppendVarint(out_, 0);
  }

 private:
  std::uint64_t Stored(std::int64_t value) const { return is_signed_ ? ZigZag(value) : value; }

  void StartRun(RunKind kind, int width_code, std::size_t count) {
    out_ += static_cast<char>(static_cast<int>(kind) << 6 | width_code << 1 | (count - 1) >> 8);
    out_ += static_cast<char>(count - 1);
  }

  // With a width code of 0, every step is as the first.
  void StartDelta(Integers values, int width_code) {
    StartRun(RunKind::kDelta, width_code, values.size());
    AppendVarint(out_, Stored(values[0]));
    AppendVarint(out_, ZigZag(values[1] - values[0]));
  }

  void WriteUneven(Integers values) {
    if (values.size() < kShortestSeries || !std::ranges::is_sorted(values)) {
      return WriteDirect(values);
    }
    // The first step gives the direction, so it must not be zero.
    const std::size_t level = std::ranges::upper_bound(values, values[0]) - values.begin();
    if (level + 2 > values.size()) {
      return WriteDirect(values);
    }
    WriteDirect(values.first(level - 1));
    values = values.subspan(level - 1);
    std::uint64_t all_bits = 2;  // The code for one bit is taken.
    for (std::size_t i = 2; i < values.size(); ++i) {
      all_bits |= packed_[i - 2] = values[i] - values[i - 1];
    }
    StartDelta(values, WidthFor(all_bits).code);
    Pack(values.size() - 2, WidthFor(all_bits).bits);
  }

  void WriteDirect(Integers values) {
    if (values.empty()) {
      return;
    }
    std::uint64_t all_bits = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
      all_bits |= packed_[i] = Stored(values[i]);
    }
    StartRun(RunKind::kDirect, WidthFor(all_bits).code, values.size());
    Pack(values.size(), WidthFor(all_bits).bits);
  }

  // The highest bit comes first.
  void Pack(std::size_t count, int bits) {
    const std::size_t start = out_.size();
    const std::size_t size = (count * bits + 7) / 8;
    out_.resize(start + size + sizeof(std::uint64_t));
    char* target = out_.data() + start;
    if (bits < 8) {
      for (std::size_t i = 0; i < count; ++i) {
        char& byte = target[i * bits / 8];
        byte = static_cast<char>(byte | packed_[i] << (8 - bits - i * bits % 8));
      }
    } else {
      for (std::size_t i = 0; i < count; ++i, target += bits / 8) {
        const std::uint64_t swapped = __builtin_bswap64(packed_[i] << (64 - bits));
        std::memcpy(target, &swapped, sizeof swapped);
      }
    }
    out_.resize(start + size);
  }

  std::string& out_;
  bool is_signed_;
  std::array<std::uint64_t, kLongestRun> packed_;
};

void AppendByteRuns(std::string& out, std::string_view bytes) {
  constexpr std::size_t kShortestRepeat = 3;
  constexpr std::size_t kLongestRepeat = 130;
  constexpr std::size_t kMostLiterals = 128;
  const auto repeats_at = [&](std::size_t i) {
    return i + kShortestRepeat <= bytes.size() && bytes[i] == bytes[i + 1] &&
           bytes[i] == bytes[i + 2];
  };
  while (!bytes.empty()) {
    std::size_t count = 1;
    if (repeats_at(0)) {
      const std::string_view longest = bytes.substr(0, kLongestRepeat);
      count = std::min(longest.find_first_not_of(bytes[0]), longest.size());
      out += static_cast<char>(count - kShortestRepeat);
      out += bytes[0];
    } else {
      while (count < std::min(bytes.size(), kMostLiterals) && !repeats_at(count)) {
        ++count;
      }
      out += static_cast<char>(-count);
      out += bytes.substr(0, count);
    }
    bytes.remove_prefix(count);
  }
}

}  // namespace

void IntegerRuns::Add(Integers values) {
  while (!values.empty()) {
    const Integers next = values.first(std::min(values.size(), kLongestRun - waiting_.size()));
    values = values.subspan(next.size());
    if (next.size() == kLongestRun) {
      Encode(next);
      continue;
    }
    waiting_.insert(waiting_.end(), next.begin(), next.end());
    if (waiting_.size() == kLongestRun) {
      Encode(waiting_);
      waiting_.clear();
    }
  }
}

void IntegerRuns::AddRepeated(std::int64_t value, std::size_t count) {
  constexpr std::size_t kFewestForOwnRuns = 64;
  if (count >= kFewestForOwnRuns) {
    Encode(waiting_);
    waiting_.clear();
  }
  while (count >= kFewestForOwnRuns) {
    const std::size_t run = std::min(count, kLongestRun);
    RunWriter(stream_.bytes, is_signed_).WriteRepeated(value, run);
    count -= run;
  }
  std::array<std::int64_t, kFewestForOwnRuns> rest;
  rest.fill(value);
  Add(Integers(rest).first(count));
}

void IntegerRuns::EndRowGroup() {
  Encode(waiting_);
  waiting_.clear();
  stream_.EndRowGroup();
}

void IntegerRuns::Encode(Integers values) {
  RunWriter(stream_.bytes, is_signed_).Write(values);
}

PlainStream EncodeByteRuns(const PlainStream& plain) {
  PlainStream runs{.starts = {}, .in_runs = true, .start_bits = plain.start_bits};
  for (std::size_t i = 0; i < plain.starts.size(); ++i) {
    const std::size_t end = i + 1 < plain.starts.size() ? plain.starts[i + 1] : plain.bytes.size();
    runs.starts.push_back(runs.bytes.size());
    AppendByteRuns(runs.bytes,
                   std::string_view(plain.bytes).substr(plain.starts[i], end - plain.starts[i]));
  }
  return runs;
}

void BitRuns::AddOnes(std::size_t count) {
  for (; count > 0 && count_ % 8 != 0; --count) {
    Add(true);
  }
  plain_.bytes.append(count / 8, '\xff');
  count_ += count / 8 * 8;
  for (count %= 8; count > 0; --count) {
    Add(true);
  }
}

void BitRuns::EndRowGroup() {
  plain_.starts.push_back(count_ / 8);
  plain_.start_bits.push_back(count_ % 8);
}

}  // namespace skep::orc_format
