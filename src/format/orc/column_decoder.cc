#include "format/orc/column_decoder.h"

#include <algorithm>
#include <cstring>
#include <numeric>

namespace skep::orc_format {
namespace {

std::size_t CountOnes(const char* flags, std::size_t size) {
  std::size_t count = 0;
  for (std::size_t done = 0; done < size; done += kBatchRows) {
    count +=
        std::accumulate(flags + done, flags + std::min(size, done + kBatchRows), std::uint16_t{0});
  }
  return count;
}

// Leaves the flags of just the chosen rows, and finds where the values of those rows lie among all
// the batch's values. Returns how many have one.
std::size_t ChoosePresent(char* present, std::size_t rows, ChosenRows chosen,
                          std::uint32_t* places) {
  constexpr std::uint64_t kEveryByte = 0x0101010101010101;
  // For each row, how many of the rows up to it have a value: in its eight, and before those.
  std::array<std::uint8_t, kBatchRows> among_eight;
  std::array<std::uint16_t, kBatchRows / 8> before_eight;
  std::uint16_t total = 0;
  for (std::size_t row = 0; row < rows; row += 8) {
    std::uint64_t flags = 0;
    row + 8 <= rows ? std::memcpy(&flags, present + row, sizeof flags)
                    : std::memcpy(&flags, present + row, rows - row);
    const std::uint64_t sums = flags * kEveryByte;
    std::memcpy(&among_eight[row], &sums, sizeof sums);
    before_eight[row / 8] = std::exchange(total, total + (sums >> 56));
  }
  std::size_t count = 0;
  for (std::size_t i = 0; const std::uint32_t row : chosen) {
    places[count] = before_eight[row / 8] + among_eight[row] - 1;
    count += present[i++] = present[row];
  }
  return count;
}

}  // namespace

ColumnDecoder::ColumnDecoder(const StoredColumn& column)
    : is_nested_(column.type.getSubtypeCount() > 0 || column.type.getKind() == orc::STRUCT) {
  if (column.streams.Has(column.id, orc::StreamKind_PRESENT)) {
    presence_.emplace(column.Open(orc::StreamKind_PRESENT));
  }
}

std::size_t ColumnDecoder::DecodePresence(orc::ColumnVectorBatch& batch, std::size_t rows,
                                          const char* parent) {
  if (rows > batch.capacity) {
    batch.resize(rows + rows / 4);
  }
  batch.numElements = rows;
  char* present = batch.notNull.data();
  std::size_t count = parent != nullptr ? CountOnes(parent, rows) : rows;
  if (presence_) {
    presence_->ReadBits({present, count});
    for (std::size_t row = rows; row > count;) {
      --row;
      present[row] = parent[row] != 0 ? present[--count] : '\0';
    }
    count = CountOnes(present, rows);
  } else if (parent != nullptr) {
    std::copy_n(parent, rows, present);
  }
  batch.hasNulls = count < rows;
  return count;
}

void ColumnDecoder::Decode(orc::ColumnVectorBatch& batch, std::size_t rows, const char* parent,
                           ChosenRows chosen) {
  const std::size_t count = DecodePresence(batch, rows, parent);
  if (chosen.empty() || is_nested_) {
    return DecodeValues(batch, Picks::All(count));
  }
  std::array<std::uint32_t, kBatchRows> places;
  batch.numElements = chosen.size();
  if (batch.hasNulls) {
    chosen = {places.data(), ChoosePresent(batch.notNull.data(), rows, chosen, places.data())};
    batch.hasNulls = chosen.size() < batch.numElements;
  }
  DecodeValues(batch, {count, false, chosen});
}

void ColumnDecoder::Skip(std::size_t rows) {
  std::array<char, kBatchRows> present;
  for (std::size_t done = 0; done < rows; done += kBatchRows) {
    std::size_t count = std::min(kBatchRows, rows - done);
    if (presence_) {
      presence_->ReadBits({present.data(), count});
      count = CountOnes(present.data(), count);
    }
    SkipValues(count);
  }
}

}  // namespace skep::orc_format
