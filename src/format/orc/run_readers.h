// Decoding the run-length encodings of a stripe's streams. Damage throws orc::ParseError.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "format/orc/picks.h"
#include "format/orc/stream_reader.h"
#include "skep/column.h"

namespace skep::orc_format {

// Version 2 of the integer encoding.
class IntegerRunReader {
 public:
  IntegerRunReader(StreamReader stream, bool is_signed)
      : stream_(std::move(stream)), is_signed_(is_signed) {}

  // At most kBatchRows. They are valid until the next call.
  std::span<const std::int64_t> Next(std::size_t count);

  // Any number.
  template <class T>
  void Read(const Picks& picks, T* out) {
    if (!picks.all) {
      std::array<std::int64_t, kBatchRows> picked;
      Pick(picks, picked.data());
      std::copy_n(picked.data(), picks.size(), out);
      return;
    }
    for (std::size_t done = 0; done < picks.count; done += kBatchRows) {
      std::ranges::copy(Next(std::min(kBatchRows, picks.count - done)), out + done);
    }
  }
  void Skip(std::size_t count) { Pick(Picks::None(count), nullptr); }
  // Skips the next values if it is plain that all are `value`. Otherwise skips none.
  bool SkipRepeats(std::int64_t value, std::size_t count);

 private:
  static constexpr std::size_t kLongestRun = 512;

  void Pick(const Picks& picks, std::int64_t* out);
  void ReadRun();
  // Each decodes one run at the end of `values_`, and returns the byte after it.
  const std::uint8_t* ReadRepeat(const std::uint8_t* run);
  const std::uint8_t* ReadDirect(const std::uint8_t* run);
  const std::uint8_t* ReadPatched(const std::uint8_t* run);
  const std::uint8_t* ReadDelta(const std::uint8_t* run);

  StreamReader stream_;
  const bool is_signed_;
  // Values are unpacked eight at a time.
  std::array<std::int64_t, kBatchRows + kLongestRun + 8> values_;
  std::size_t taken_ = 0;
  std::size_t size_ = 0;
};

class ByteRunReader {
 public:
  explicit ByteRunReader(StreamReader stream) : stream_(std::move(stream)) {}

  void Read(std::span<char> out);
  // For a stream of bits: makes each a byte of 0 or 1.
  void ReadBits(std::span<char> out);

 private:
  StreamReader stream_;
  std::size_t left_ = 0;  // In the current run.
  bool repeats_ = false;
  char repeated_ = 0;
  std::uint8_t byte_ = 0;  // Its lowest `bits_` are still to be given.
  int bits_ = 0;
};

// Signed numbers of seven bits a byte, as decimals are stored.
void ReadVarints(StreamReader& stream, const Picks& picks, std::int64_t* out);

}  // namespace skep::orc_format
