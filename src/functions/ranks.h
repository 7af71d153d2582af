// Finding the keys that would stand at some places if all were sorted.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace skep {

struct RankedKey {
  std::size_t rank = 0;  // What is asked, from 0. The rest is the answer.
  std::int64_t key = 0;
  std::size_t begin = 0;  // The ranks of all the keys that equal it.
  std::size_t end = 0;
};

// In all of these, `wanted` is in order of rank, and each rank is less than the number of keys.

// Takes linear time. May reorder the keys.
void FindRanks(std::span<std::int64_t> keys, std::span<RankedKey> wanted);

// Gives every key to its argument, some at a time.
using KeyPass = std::function<void(const std::function<void(std::span<const std::int64_t>)>&)>;
// For `count` keys that need not fit in memory. Holds no more than `most_held`, in several passes.
void FindRanks(const KeyPass& pass, std::size_t count, std::size_t most_held,
               std::span<RankedKey> wanted);

// Keys that come and go, each in about logarithmic time.
class SortedKeys {
 public:
  std::size_t size() const { return size_; }

  // Replaces all. May reorder the keys.
  void Assign(std::span<std::int64_t> keys);
  void Insert(std::int64_t key);
  void Erase(std::int64_t key);  // It must be there.
  void FindRanks(std::span<RankedKey> wanted) const;

 private:
  std::size_t BlockFor(std::int64_t key) const;
  std::size_t CountBefore(std::size_t block) const;
  std::size_t CountBelow(std::int64_t key) const;
  void Adjust(std::size_t block, int change);
  void Reindex();

  std::vector<std::vector<std::int64_t>> blocks_;  // In order. None is empty.
  std::vector<std::int64_t> lasts_;                // Of each block.
  std::vector<std::size_t> sums_;                  // A Fenwick tree of their sizes, from 1.
  std::size_t size_ = 0;
};

}  // namespace skep
