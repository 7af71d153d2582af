#include "table/convert/row_digest.h"

#include <array>
#include <bit>
#include <cmath>
#include <numeric>

#include "types/column_writer.h"

namespace skep {
namespace {

constexpr std::uint64_t kHashOfNull = 0x2545'F491'4F6C'DD1D;

// Every bit of both affects every bit of the result.
std::uint64_t Mix(std::uint64_t so_far, std::uint64_t next) {
  const auto product =
      static_cast<__uint128_t>(std::rotl(so_far, 23) ^ next) * 0x9E37'79B9'7F4A'7C15;
  return static_cast<std::uint64_t>(product ^ (product >> 64)) + so_far + 1;
}

template <class T>
std::uint64_t HashAt(const ColumnView& column, std::size_t row) {
  if constexpr (std::is_same_v<T, std::string_view>) {
    // A short string is all in these two words, with its size.
    const auto [head, tail] = column.Get<std::array<std::uint64_t, 2>>(row);
    return static_cast<std::uint32_t>(head) <= StringRef::kInlineSize
               ? Mix(Mix(0, head), tail)
               : std::hash<T>()(column.Get<T>(row));
  } else if constexpr (std::is_floating_point_v<T>) {
    const double value = column.Get<T>(row);
    return std::isnan(value) ? 1 : std::bit_cast<std::uint64_t>(value);
  } else {
    const Int128 value = column.Get<T>(row);  // NOLINT(bugprone-signed-char-misuse): a number.
    return sizeof(T) > sizeof(std::uint64_t)
               ? Mix(static_cast<std::uint64_t>(value >> 64), static_cast<std::uint64_t>(value))
               : static_cast<std::uint64_t>(value);
  }
}

std::uint64_t HashOfValue(const ColumnView& column, std::size_t row) {
  if (column.IsNull(row)) {
    return kHashOfNull;
  }
  if (!column.type.IsNested()) {
    return VisitPrimitive(column.type.physical(),
                          [&]<class T>(T /*sample*/) { return HashAt<T>(column, row); });
  }
  const ListEntry rows =
      column.type.physical() == Physical::kList ? column.Get<ListEntry>(row) : ListEntry{row, 1};
  std::uint64_t hash = rows.length;
  for (std::size_t at = rows.offset; at < rows.offset + rows.length; ++at) {
    for (const ColumnView& member : column.children) {
      hash = Mix(hash, HashOfValue(member, at));
    }
  }
  return hash;
}

}  // namespace

RowDigest DigestOf(const Batch& batch) {
  std::array<std::uint64_t, kBatchRows> hashes{};
  for (const ColumnView& column : batch.columns) {
    const auto add = [&](const auto& hash_at) {
      for (std::size_t row = 0; row < batch.rows; ++row) {
        hashes[row] = Mix(hashes[row], column.IsNull(row) ? kHashOfNull : hash_at(row));
      }
    };
    if (column.type.IsNested()) {
      add([&](std::size_t row) { return HashOfValue(column, row); });
    } else {
      VisitPrimitive(column.type.physical(), [&]<class T>(T /*sample*/) {
        add([&](std::size_t row) { return HashAt<T>(column, row); });
      });
    }
  }
  return {static_cast<std::int64_t>(batch.rows), std::reduce(hashes.begin(), hashes.end())};
}

}  // namespace skep
