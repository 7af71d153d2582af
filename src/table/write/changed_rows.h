// The rows that an UPDATE, DELETE or MERGE has matched, at two bits a row.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>

#include "layout/acid_names.h"

namespace skep {

// Of one partition. Used by one thread at a time.
class ChangedRows {
 public:
  // False if the row had been matched before.
  bool Match(const acid::RowId& row, bool deletes);
  // In order of bucket number and then of id, which is that of delete files.
  void ForEachDeleted(const std::function<void(const acid::RowId&)>& visit) const;

 private:
  static constexpr int kPageBits = 10;
  using Bits = std::array<std::uint64_t, (1 << kPageBits) / 64>;

  struct Place {
    int bucket_number;
    acid::WriteId write;
    std::int32_t bucket;
    std::int64_t page;

    auto operator<=>(const Place&) const = default;
  };

  struct Page {
    Bits matched{};
    Bits deleted{};
  };

  std::map<Place, Page> pages_;
  std::pair<const Place, Page>* last_used_ = nullptr;
};

}  // namespace skep
