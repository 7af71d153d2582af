// Numbers distinct texts from 0, in the order that they are met. Quickest for short ones.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace skep {

// The first eight bytes, as a number that sorts as they do.
[[gnu::always_inline]] inline std::uint64_t SortPrefix(std::string_view text) {
  const auto load = [&](std::size_t offset) {
    std::uint32_t word = 0;
    std::memcpy(&word, text.data() + offset, sizeof word);
    return std::uint64_t{__builtin_bswap32(word)};
  };
  if (text.size() >= 4) {
    const std::size_t second = std::min<std::size_t>(text.size() - 4, 4);
    return load(0) << 32 | load(second) << (32 - 8 * second);
  }
  std::uint64_t prefix = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    prefix |= std::uint64_t{static_cast<std::uint8_t>(text[i])} << (56 - 8 * i);
  }
  return prefix;
}

// Every bit of it is well mixed.
std::uint64_t HashText(std::string_view text);

class TextDictionary {
 public:
  // The text's number, which for a new one is what size() was.
  std::uint32_t Add(std::string_view text);
  // The same for a few texts. In a large dictionary, their waits for memory overlap.
  static constexpr std::size_t kMostAtOnce = 32;
  void Add(std::span<const std::string_view> texts, std::uint32_t* ids);

  std::size_t size() const { return entries_.size(); }
  // Valid until the next Add.
  std::string_view Text(std::uint32_t id) const {
    return {bytes_.data() + entries_[id].offset, entries_[id].size};
  }
  // In the order of their texts' bytes.
  std::vector<std::uint32_t> SortedIds() const;
  std::size_t HeldBytes() const;

 private:
  static constexpr std::uint32_t kFree = UINT32_MAX;

  struct Entry {
    std::size_t offset;
    std::uint32_t size;
    std::uint32_t hash;
    std::uint64_t prefix;
  };

  std::uint32_t Add(std::string_view text, std::uint64_t prefix, std::uint32_t hash);
  void Grow();

  std::string bytes_;
  std::vector<Entry> entries_;
  std::vector<std::uint32_t> slots_ = std::vector<std::uint32_t>(64, kFree);
};

}  // namespace skep
