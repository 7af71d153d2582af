#include "table/write/changed_rows.h"

#include <bit>

namespace skep {

bool ChangedRows::Match(const acid::RowId& row, bool deletes) {
  const std::int64_t number = row.row >> kPageBits;
  if (last_used_ == nullptr || last_used_->first.page != number ||
      last_used_->first.write != row.write || last_used_->first.bucket != row.bucket) {
    last_used_ =
        &*pages_.try_emplace({acid::DecodeBucket(row.bucket), row.write, row.bucket, number}).first;
  }
  Page& page = last_used_->second;
  const std::size_t index = row.row & ((1 << kPageBits) - 1);
  const std::uint64_t bit = std::uint64_t{1} << (index % 64);
  const bool is_new = (page.matched[index / 64] & bit) == 0;
  page.matched[index / 64] |= bit;
  page.deleted[index / 64] |= deletes ? bit : 0;
  return is_new;
}

void ChangedRows::ForEachDeleted(const std::function<void(const acid::RowId&)>& visit) const {
  for (const auto& [place, page] : pages_) {
    std::int64_t first = place.page << kPageBits;
    for (std::uint64_t word : page.deleted) {
      for (; word != 0; word &= word - 1) {
        visit({place.write, place.bucket, first + std::countr_zero(word)});
      }
      first += 64;
    }
  }
}

}  // namespace skep
