#include "format/orc/bloom_filter.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <numbers>

namespace skep::orc_format {
namespace {

// Hive's one-lane variant of Murmur3.
std::uint64_t Murmur64(std::string_view bytes) {
  constexpr std::uint64_t kSeed = 104729;
  const auto scramble = [&](std::size_t offset) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes.data() + offset, std::min(bytes.size() - offset, sizeof word));
    return std::rotl(word * 0x87c37b91114253d5U, 31) * 0x4cf5ad432745937fU;
  };
  std::uint64_t hash = kSeed;
  std::size_t offset = 0;
  for (; offset + 8 <= bytes.size(); offset += 8) {
    hash = std::rotl(hash ^ scramble(offset), 27) * 5 + 0x52dce729;
  }
  hash ^= (offset < bytes.size() ? scramble(offset) : 0) ^ bytes.size();
  for (const std::uint64_t factor : {0xff51afd7ed558ccdU, 0xc4ceb9fe1a85ec53U}) {
    hash = (hash ^ hash >> 33) * factor;
  }
  return hash ^ hash >> 33;
}

}  // namespace

BloomFilter::BloomFilter(std::int64_t entries, double false_positive_rate) {
  using std::numbers::ln2;
  const auto count = static_cast<double>(entries);
  const double ideal_bits = -count * std::log(false_positive_rate) / (ln2 * ln2);
  // Readers number the bits with 32-bit integers.
  words_.resize(static_cast<std::size_t>(std::min(ideal_bits, 1e9)) / 64 + 1);
  const auto bits = static_cast<double>(words_.size() * 64);
  hashes_ = std::max(1, static_cast<int>(std::round(bits / count * ln2)));
}

// Thomas Wang's mix, but with shifts that keep the sign.
void BloomFilter::AddInteger(std::int64_t value) {
  value = ~value + (value << 21);
  value = (value ^ value >> 24) * 265;
  value = (value ^ value >> 14) * 21;
  value ^= value >> 28;
  AddHash(value + (value << 31));
}

void BloomFilter::AddDouble(double value) {
  AddInteger(std::bit_cast<std::int64_t>(
      std::isnan(value) ? std::numeric_limits<double>::quiet_NaN() : value));
}

void BloomFilter::AddBytes(std::string_view bytes) {
  AddHash(Murmur64(bytes));
}

void BloomFilter::AddHash(std::uint64_t hash) {
  const auto bits = static_cast<std::uint32_t>(words_.size() * 64);
  auto combined = static_cast<std::int32_t>(hash);
  for (int i = 0; i < hashes_; ++i) {
    combined += static_cast<std::int32_t>(hash >> 32);
    const std::uint32_t bit =
        static_cast<std::uint32_t>(combined < 0 ? ~combined : combined) % bits;
    words_[bit / 64] |= std::uint64_t{1} << (bit % 64);
  }
}

void BloomFilter::MoveTo(proto::BloomIndex::Filter& filter) {
  filter.set_hashes(hashes_);
  filter.set_bits(words_.data(), words_.size() * 8);
  std::ranges::fill(words_, 0);
}

}  // namespace skep::orc_format
