#include "engine/key_set.h"

#include <algorithm>
#include <bit>
#include <span>

#include "base/target_clones.h"
#include "engine/value_codes.h"
#include "format/vectors.h"

namespace skep {
namespace {

// More would take longer to test against statistics than they could save.
constexpr std::size_t kMostListedKeys = 2048;

struct BloomPlace {
  std::size_t word;
  std::uint64_t bits;
};

BloomPlace PlaceOf(std::uint64_t code, std::size_t words) {
  const __uint128_t product = __uint128_t{code} * 0x9E3779B97F4A7C15;
  const auto hash = static_cast<std::uint64_t>(product ^ product >> 64) * 0xD6E8FEB86659FD93;
  const auto bit = [&](int shift) { return std::uint64_t{1} << (hash >> shift & 63); };
  return {(hash >> 40 | hash << 24) & (words - 1), bit(22) | bit(28) | bit(34)};
}

struct Bitmap {
  const std::uint64_t* bits;
  std::uint64_t least;
  std::uint64_t last;  // The offset that stands for every key out of range.
};

// The first test of most large scans. It judges 64 rows at a time, and then visits only the hits.
template <class T>
[[gnu::always_inline]] inline std::size_t SelectFlat(const Bitmap bitmap, std::span<const T> keys,
                                                     const std::uint64_t* validity,
                                                     std::uint32_t* rows) {
  const std::uint32_t* const first_row = rows;
  for (std::size_t start = 0; start < keys.size(); start += 64) {
    std::uint64_t hits = 0;
#pragma GCC unroll 8
    for (std::size_t i = std::min<std::size_t>(64, keys.size() - start); i > 0; --i) {
      const std::uint64_t offset =
          std::min<std::uint64_t>(std::int64_t{keys[start + i - 1]} - bitmap.least, bitmap.last);
      hits = hits * 2 + (bitmap.bits[offset / 64] >> offset % 64 & 1);
    }
    for (hits &= validity != nullptr ? validity[start / 64] : ~std::uint64_t{0}; hits != 0;
         hits &= hits - 1) {
      *rows++ = static_cast<std::uint32_t>(start + std::countr_zero(hits));
    }
  }
  return rows - first_row;
}

SKEP_ALSO_FOR_AVX2 std::size_t SelectInts(Bitmap bitmap, std::span<const std::int32_t> keys,
                                          const std::uint64_t* validity, std::uint32_t* rows) {
  return SelectFlat(bitmap, keys, validity, rows);
}

SKEP_ALSO_FOR_AVX2 std::size_t SelectBigInts(Bitmap bitmap, std::span<const std::int64_t> keys,
                                             const std::uint64_t* validity, std::uint32_t* rows) {
  return SelectFlat(bitmap, keys, validity, rows);
}

}  // namespace

bool KeySet::IsInteger(const duckdb::LogicalType& type) {
  using enum duckdb::PhysicalType;
  const duckdb::PhysicalType physical = type.InternalType();
  return physical == INT8 || physical == INT16 || physical == INT32 || physical == INT64;
}

KeySet::KeySet(const duckdb::LogicalType& type, std::size_t count,
               const std::function<void(const Visit&)>& for_each)
    : of_integers_(IsInteger(type)) {
  constexpr std::size_t kBitsForEachKey = 16;
  constexpr std::uint64_t kBitsThatStayInCache = 1 << 23;
  std::size_t words = std::bit_ceil(count * kBitsForEachKey / 64 + 64);
  if (of_integers_) {
    for_each([&](duckdb::Vector& keys, std::size_t rows) {
      ForEachCode(keys, rows, [&](std::size_t /*row*/, bool is_valid, std::uint64_t code) {
        least_ = is_valid ? std::min(least_, static_cast<std::int64_t>(code)) : least_;
        greatest_ = is_valid ? std::max(greatest_, static_cast<std::int64_t>(code)) : greatest_;
      });
    });
    const auto span = static_cast<std::uint64_t>(greatest_ - least_);
    is_exact_ = least_ <= greatest_ && span < std::max(kBitsThatStayInCache, 4 * 64 * words);
    // The last bit stays clear, and stands for every key out of range.
    words = is_exact_ ? (span + 1) / 64 + 1 : words;
  }
  bits_.resize(words);

  // In a Bloom filter a new key can pass for an old one, so there repeats are listed too.
  is_listed_ = is_exact_ || count <= kMostListedKeys;
  for_each([&](duckdb::Vector& keys, std::size_t rows) {
    ForEachCode(keys, rows, [&](std::size_t row, bool is_valid, std::uint64_t code) {
      const bool is_new = is_valid && Add(code);
      distinct_ += is_new ? 1 : 0;
      is_listed_ = is_listed_ && distinct_ <= kMostListedKeys;
      if (is_listed_ && (is_exact_ ? is_new : is_valid)) {
        of_integers_ ? integers_.push_back(static_cast<std::int64_t>(code))
                     : others_.push_back(keys.GetValue(row));
      }
    });
  });
}

KeySet::KeySet(const duckdb::LogicalType& type, const std::vector<duckdb::Value>& keys)
    : KeySet(type, keys.size(), [&](const Visit& visit) {
        for (std::size_t first = 0; first < keys.size(); first += kBatchRows) {
          const std::size_t count = std::min(kBatchRows, keys.size() - first);
          duckdb::Vector batch(type, count);
          for (std::size_t row = 0; row < count; ++row) {
            batch.SetValue(row, keys[first + row]);
          }
          visit(batch, count);
        }
      }) {}

// Returns whether it is new.
bool KeySet::Add(std::uint64_t code) {
  const std::uint64_t offset = code - least_;
  const auto [word, bits] = is_exact_ ? BloomPlace{offset / 64, std::uint64_t{1} << offset % 64}
                                      : PlaceOf(code, bits_.size());
  return (std::exchange(bits_[word], bits_[word] | bits) & bits) != bits;
}

std::size_t KeySet::Select(duckdb::Vector& keys, std::size_t count, std::uint32_t* rows) const {
  const std::uint64_t* bits = bits_.data();
  const std::size_t words = bits_.size();
  std::size_t kept = 0;
  const auto select = [&](const auto& holds) {
    ForEachCode(keys, count, [&](std::size_t row, bool is_valid, std::uint64_t code) {
      rows[kept] = static_cast<std::uint32_t>(row);
      kept += static_cast<std::size_t>(is_valid) & holds(code);
    });
  };
  if (is_exact_ && keys.GetVectorType() == duckdb::VectorType::FLAT_VECTOR &&
      GetTypeIdSize(keys.GetType().InternalType()) >= 4) {
    const Bitmap bitmap{bits, static_cast<std::uint64_t>(least_), words * 64 - 1};
    const std::uint64_t* validity = duckdb::FlatVector::Validity(keys).GetData();
    return keys.GetType().InternalType() == duckdb::PhysicalType::INT32
               ? SelectInts(bitmap, {duckdb::FlatVector::GetData<std::int32_t>(keys), count},
                            validity, rows)
               : SelectBigInts(bitmap, {duckdb::FlatVector::GetData<std::int64_t>(keys), count},
                               validity, rows);
  }
  if (is_exact_) {
    select([bits, least = least_, last = words * 64 - 1](std::uint64_t code) {
      const std::uint64_t offset = std::min<std::uint64_t>(code - least, last);
      return bits[offset / 64] >> offset % 64;
    });
  } else {
    select([bits, words](std::uint64_t code) -> std::uint64_t {
      const BloomPlace place = PlaceOf(code, words);
      return (bits[place.word] & place.bits) == place.bits ? 1 : 0;
    });
  }
  return kept;
}

bool KeySet::MayHold(const duckdb::Value& key) const {
  duckdb::Vector keys(key);
  std::uint32_t row = 0;
  return Select(keys, 1, &row) > 0;
}

Predicate KeySet::ToPredicate(std::size_t column, const Type& type) const {
  using Op = Predicate::Op;
  Predicate listed{.op = Op::kIn, .column = column};
  if (!of_integers_) {
    for (const duckdb::Value& key : others_) {
      listed.values.push_back(FromDuckDbValue(key, type));
    }
    return is_listed_ && !listed.values.empty() ? listed : Predicate();
  }
  // The keys may come from a wider column.
  const duckdb::LogicalType stored = DuckDbType(type);
  const auto least = std::max(least_, duckdb::Value::MinimumValue(stored).GetValue<std::int64_t>());
  const auto greatest =
      std::min(greatest_, duckdb::Value::MaximumValue(stored).GetValue<std::int64_t>());
  const auto value = [&](std::int64_t key) {
    return FromDuckDbValue(duckdb::Value::Numeric(stored, key), type);
  };
  if (least > greatest) {
    return {};
  }
  Predicate all{.children = {{Op::kGreaterOrEqual, column, {value(least)}},
                             {Op::kLessOrEqual, column, {value(greatest)}}}};
  // A few neighbours are listed too, since only a list rules out buckets.
  constexpr std::size_t kFewKeys = 16;
  const bool has_gaps = static_cast<std::uint64_t>(greatest - least) >= distinct_;
  if (is_listed_ && (has_gaps || distinct_ <= kFewKeys)) {
    for (const std::int64_t key : integers_) {
      if (key >= least && key <= greatest) {
        listed.values.push_back(value(key));
      }
    }
    if (!listed.values.empty()) {
      all.children.push_back(std::move(listed));
    }
  }
  return all;
}

}  // namespace skep
