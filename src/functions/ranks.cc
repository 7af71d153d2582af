#include "functions/ranks.h"

#include <algorithm>
#include <bit>

namespace skep {
namespace {

// Counts the keys in equal parts of a range.
class KeyHistogram {
 public:
  // The keys of one part, and the ranks that fall among them.
  struct Part {
    std::size_t index;
    std::size_t before;  // How many keys are lower.
    std::size_t count;
    std::span<RankedKey> wanted;
  };

  KeyHistogram(std::int64_t low, std::int64_t high, int bits)
      : low_(low),
        span_(Distance(high)),
        shift_(std::max(0, static_cast<int>(std::bit_width(span_)) - bits)),
        counts_(IndexOf(high) + 1) {}

  std::size_t size() const { return counts_.size(); }
  std::size_t IndexOf(std::int64_t key) const { return Distance(key) >> shift_; }

  void Count(std::span<const std::int64_t> keys) {
    const std::uint64_t low = low_;
    const std::uint64_t span = span_;
    for (const std::int64_t key : keys) {
      if (const std::uint64_t distance = key - low; distance <= span) {
        ++counts_[distance >> shift_];
      }
    }
  }

  std::int64_t Low(const Part& part) const { return KeyAt(part.index << shift_); }
  std::int64_t High(const Part& part) const {
    return KeyAt(std::min(span_, ((part.index + 1) << shift_) - 1));
  }

  std::vector<Part> WantedParts(std::size_t before, std::span<RankedKey> wanted) const {
    std::vector<Part> parts;
    for (std::size_t index = 0; !wanted.empty(); before += counts_[index++]) {
      std::size_t inside = 0;
      while (inside < wanted.size() && wanted[inside].rank < before + counts_[index]) {
        ++inside;
      }
      if (inside > 0) {
        parts.push_back({index, before, counts_[index], wanted.first(inside)});
        wanted = wanted.subspan(inside);
      }
    }
    return parts;
  }

 private:
  std::uint64_t Distance(std::int64_t key) const { return key - low_; }
  std::int64_t KeyAt(std::uint64_t distance) const {
    return static_cast<std::int64_t>(low_ + distance);
  }

  const std::uint64_t low_;
  const std::uint64_t span_;
  const int shift_;
  std::vector<std::size_t> counts_;
};

void AnswerAll(std::span<RankedKey> wanted, std::int64_t key, std::size_t before,
               std::size_t count) {
  for (RankedKey& one : wanted) {
    one = {one.rank, key, before, before + count};
  }
}

void FindAmong(std::span<std::int64_t> keys, std::size_t before, std::span<RankedKey> wanted) {
  constexpr std::size_t kFewKeys = 32;
  if (keys.size() <= kFewKeys) {
    std::ranges::sort(keys);
    for (RankedKey& one : wanted) {
      one.key = keys[one.rank - before];
      const auto equal = std::ranges::equal_range(keys, one.key);
      one.begin = before + (equal.begin() - keys.begin());
      one.end = one.begin + equal.size();
    }
    return;
  }
  std::int64_t low = keys[0];
  std::int64_t high = keys[0];
  for (const std::int64_t key : keys) {
    low = std::min(low, key);
    high = std::max(high, key);
  }
  if (low == high) {
    return AnswerAll(wanted, low, before, keys.size());
  }
  KeyHistogram histogram(low, high, std::min(12, static_cast<int>(std::bit_width(keys.size()))));
  histogram.Count(keys);
  const std::vector<KeyHistogram::Part> parts = histogram.WantedParts(before, wanted);
  // The keys of wanted parts move to the front, and then each part's are gathered there.
  std::vector<std::uint8_t> is_wanted(histogram.size());
  for (const KeyHistogram::Part& part : parts) {
    is_wanted[part.index] = 1;
  }
  const auto keep_wanted = [&](std::span<std::int64_t> some) {
    std::size_t kept = 0;
    for (std::int64_t& key : some) {
      const std::size_t step = is_wanted[histogram.IndexOf(key)];
      std::swap(key, some[kept]);
      kept += step;
    }
    return some.first(kept);
  };
  keys = keep_wanted(keys);
  constexpr std::size_t kFewParts = 16;
  if (parts.size() > kFewParts) {
    std::ranges::sort(keys);
  }
  for (const KeyHistogram::Part& part : parts) {
    if (parts.size() <= kFewParts && part.count < keys.size()) {
      std::ranges::fill(is_wanted, 0);
      is_wanted[part.index] = 1;
      keep_wanted(keys);
    }
    FindAmong(keys.first(part.count), part.before, part.wanted);
    keys = keys.subspan(part.count);
  }
}

void FindInRange(const KeyPass& pass, std::int64_t low, std::int64_t high,
                 const KeyHistogram::Part& range, std::size_t most_held) {
  if (low == high) {
    return AnswerAll(range.wanted, low, range.before, range.count);
  }
  if (range.count <= most_held) {
    std::vector<std::int64_t> held;
    held.reserve(range.count);
    pass([&](std::span<const std::int64_t> keys) {
      std::ranges::copy_if(keys, std::back_inserter(held),
                           [&](std::int64_t key) { return key >= low && key <= high; });
    });
    return FindAmong(held, range.before, range.wanted);
  }
  KeyHistogram histogram(low, high, 16);
  pass([&](std::span<const std::int64_t> keys) { histogram.Count(keys); });
  for (const KeyHistogram::Part& part : histogram.WantedParts(range.before, range.wanted)) {
    FindInRange(pass, histogram.Low(part), histogram.High(part), part, most_held);
  }
}

constexpr std::size_t kBlockKeys = 256;  // A block is split at twice this.

}  // namespace

void FindRanks(std::span<std::int64_t> keys, std::span<RankedKey> wanted) {
  FindAmong(keys, 0, wanted);
}

void FindRanks(const KeyPass& pass, std::size_t count, std::size_t most_held,
               std::span<RankedKey> wanted) {
  FindInRange(pass, INT64_MIN, INT64_MAX, {.count = count, .wanted = wanted}, most_held);
}

void SortedKeys::Assign(std::span<std::int64_t> keys) {
  std::ranges::sort(keys);
  size_ = keys.size();
  blocks_.clear();
  for (std::size_t first = 0; first < size_; first += kBlockKeys) {
    const auto block = keys.subspan(first, std::min(kBlockKeys, size_ - first));
    blocks_.emplace_back(block.begin(), block.end());
  }
  Reindex();
}

void SortedKeys::Insert(std::int64_t key) {
  if (blocks_.empty()) {
    return Assign({&key, 1});
  }
  const std::size_t index = std::min(BlockFor(key), blocks_.size() - 1);
  std::vector<std::int64_t>& block = blocks_[index];
  block.insert(std::ranges::upper_bound(block, key), key);
  Adjust(index, 1);
  if (block.size() == 2 * kBlockKeys) {
    std::vector<std::int64_t> upper(block.begin() + kBlockKeys, block.end());
    block.resize(kBlockKeys);
    blocks_.insert(blocks_.begin() + static_cast<std::ptrdiff_t>(index) + 1, std::move(upper));
    Reindex();
  }
}

void SortedKeys::Erase(std::int64_t key) {
  const std::size_t index = BlockFor(key);
  std::vector<std::int64_t>& block = blocks_[index];
  block.erase(std::ranges::lower_bound(block, key));
  if (!block.empty()) {
    return Adjust(index, -1);
  }
  --size_;
  blocks_.erase(blocks_.begin() + static_cast<std::ptrdiff_t>(index));
  Reindex();
}

void SortedKeys::FindRanks(std::span<RankedKey> wanted) const {
  for (RankedKey& one : wanted) {
    std::size_t block = 0;
    std::size_t rest = one.rank;
    for (std::size_t step = std::bit_floor(blocks_.size()); step > 0; step /= 2) {
      if (block + step <= blocks_.size() && sums_[block + step] <= rest) {
        block += step;
        rest -= sums_[block];
      }
    }
    one.key = blocks_[block][rest];
    one.begin = CountBelow(one.key);
    one.end = one.key == INT64_MAX ? size_ : CountBelow(one.key + 1);
  }
}

// The first block with a key that is no less.
std::size_t SortedKeys::BlockFor(std::int64_t key) const {
  return std::ranges::lower_bound(lasts_, key) - lasts_.begin();
}

std::size_t SortedKeys::CountBefore(std::size_t block) const {
  std::size_t count = 0;
  for (; block > 0; block &= block - 1) {
    count += sums_[block];
  }
  return count;
}

std::size_t SortedKeys::CountBelow(std::int64_t key) const {
  const std::size_t index = BlockFor(key);
  if (index == blocks_.size()) {
    return size_;
  }
  const std::vector<std::int64_t>& block = blocks_[index];
  return CountBefore(index) + (std::ranges::lower_bound(block, key) - block.begin());
}

void SortedKeys::Adjust(std::size_t block, int change) {
  size_ += change;
  lasts_[block] = blocks_[block].back();
  for (std::size_t node = block + 1; node < sums_.size(); node += node & -node) {
    sums_[node] += change;
  }
}

void SortedKeys::Reindex() {
  lasts_.clear();
  sums_.assign(blocks_.size() + 1, 0);
  for (std::size_t node = 1; node < sums_.size(); ++node) {
    lasts_.push_back(blocks_[node - 1].back());
    sums_[node] += blocks_[node - 1].size();
    if (const std::size_t parent = node + (node & -node); parent < sums_.size()) {
      sums_[parent] += sums_[node];
    }
  }
}

}  // namespace skep
