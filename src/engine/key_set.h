// The keys of one side of a join, in a form that can quickly rule out rows of the other side.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include <duckdb/common/types/vector.hpp>

#include "model/predicate.h"

namespace skep {

// Exact for integers that lie close together, and otherwise a Bloom filter. It never holds NULL.
// Integers of up to 64 bits may be tested whatever their width. Safe to share between threads.
class KeySet {
 public:
  using Visit = std::function<void(duckdb::Vector& keys, std::size_t count)>;

  // `for_each` gives the keys in batches, `count` in all, and may be called twice.
  KeySet(const duckdb::LogicalType& type, std::size_t count,
         const std::function<void(const Visit&)>& for_each);
  KeySet(const duckdb::LogicalType& type, const std::vector<duckdb::Value>& keys);

  static bool IsInteger(const duckdb::LogicalType& type);

  bool is_exact() const { return is_exact_; }
  // A Bloom filter's is a little low.
  std::size_t distinct() const { return distinct_; }

  // Writes the numbers of the rows whose keys may be in the set, and returns how many they are.
  std::size_t Select(duckdb::Vector& keys, std::size_t count, std::uint32_t* rows) const;
  bool MayHold(const duckdb::Value& key) const;

  // True of every key, as a value of that column.
  Predicate ToPredicate(std::size_t column, const Type& type) const;

 private:
  bool Add(std::uint64_t code);

  const bool of_integers_;
  bool is_exact_ = false;
  std::int64_t least_ = INT64_MAX;
  std::int64_t greatest_ = INT64_MIN;
  std::vector<std::uint64_t> bits_;
  std::size_t distinct_ = 0;
  // Every key, if they are few.
  bool is_listed_ = false;
  std::vector<std::int64_t> integers_;
  std::vector<duckdb::Value> others_;
};

}  // namespace skep
