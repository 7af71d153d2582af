// A row group's Bloom filter, with the sizes and hashes that ORC's specification gives.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "format/orc/metadata.h"

namespace skep::orc_format {

class BloomFilter {
 public:
  BloomFilter(std::int64_t entries, double false_positive_rate);

  void AddInteger(std::int64_t value);
  void AddDouble(double value);
  void AddBytes(std::string_view bytes);

  // Leaves it empty.
  void MoveTo(proto::BloomIndex::Filter& filter);

 private:
  void AddHash(std::uint64_t hash);

  std::vector<std::uint64_t> words_;
  int hashes_;
};

}  // namespace skep::orc_format
