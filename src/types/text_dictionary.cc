#include "types/text_dictionary.h"

#include <array>
#include <numeric>

namespace skep {
namespace {

std::uint64_t FoldedProduct(std::uint64_t word) {
  const auto product = static_cast<unsigned __int128>(word) * 0x9e3779b97f4a7c15U;
  return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
}

// Of what follows the prefix. The last word may overlap the one before it.
std::uint64_t AddRestToHash(std::uint64_t hash, std::string_view text) {
  for (std::size_t offset = 8; offset < text.size(); offset += 8) {
    std::uint64_t word = 0;
    std::memcpy(&word, text.data() + std::min(offset, text.size() - 8), sizeof word);
    hash = FoldedProduct(hash) ^ word;
  }
  return FoldedProduct(FoldedProduct(hash));
}

}  // namespace

std::uint64_t HashText(std::string_view text) {
  return AddRestToHash(SortPrefix(text) + text.size(), text);
}

std::uint32_t TextDictionary::Add(std::string_view text) {
  const std::uint64_t prefix = SortPrefix(text);
  return Add(text, prefix, AddRestToHash(prefix + text.size(), text));
}

void TextDictionary::Add(std::span<const std::string_view> texts, std::uint32_t* ids) {
  std::array<std::uint64_t, kMostAtOnce> prefixes;
  std::array<std::uint32_t, kMostAtOnce> hashes;
  const std::size_t mask = slots_.size() - 1;
  for (std::size_t i = 0; i < texts.size(); ++i) {
    prefixes[i] = SortPrefix(texts[i]);
    hashes[i] = AddRestToHash(prefixes[i] + texts[i].size(), texts[i]);
    __builtin_prefetch(&slots_[hashes[i] & mask]);
  }
  constexpr std::size_t kCachedEntries = 4096;
  if (entries_.size() > kCachedEntries) {
    const auto likely_entry = [&](std::size_t i) -> const Entry& {
      return entries_[std::min<std::size_t>(slots_[hashes[i] & mask], entries_.size() - 1)];
    };
    for (std::size_t i = 0; i < texts.size(); ++i) {
      __builtin_prefetch(&likely_entry(i));
    }
    for (std::size_t i = 0; i < texts.size(); ++i) {
      __builtin_prefetch(bytes_.data() + likely_entry(i).offset);
    }
  }
  for (std::size_t i = 0; i < texts.size(); ++i) {
    ids[i] = Add(texts[i], prefixes[i], hashes[i]);
  }
}

std::uint32_t TextDictionary::Add(std::string_view text, std::uint64_t prefix, std::uint32_t hash) {
  const std::size_t mask = slots_.size() - 1;
  std::size_t slot = hash & mask;
  for (; slots_[slot] != kFree; slot = (slot + 1) & mask) {
    const Entry& entry = entries_[slots_[slot]];
    if (entry.hash == hash && entry.prefix == prefix && entry.size == text.size() &&
        (text.size() <= sizeof prefix || Text(slots_[slot]) == text)) {
      return slots_[slot];
    }
  }
  const auto id = static_cast<std::uint32_t>(entries_.size());
  slots_[slot] = id;
  entries_.push_back({bytes_.size(), static_cast<std::uint32_t>(text.size()), hash, prefix});
  bytes_ += text;
  if (entries_.size() * 4 > slots_.size()) {
    Grow();
  }
  return id;
}

void TextDictionary::Grow() {
  slots_.assign(slots_.size() * 4, kFree);
  const std::size_t mask = slots_.size() - 1;
  for (std::uint32_t id = 0; id < entries_.size(); ++id) {
    std::size_t slot = entries_[id].hash & mask;
    while (slots_[slot] != kFree) {
      slot = (slot + 1) & mask;
    }
    slots_[slot] = id;
  }
}

std::vector<std::uint32_t> TextDictionary::SortedIds() const {
  std::vector<std::uint32_t> ids(entries_.size());
  std::iota(ids.begin(), ids.end(), 0);
  std::ranges::sort(ids, [&](std::uint32_t left, std::uint32_t right) {
    return entries_[left].prefix != entries_[right].prefix
               ? entries_[left].prefix < entries_[right].prefix
               : Text(left) < Text(right);
  });
  return ids;
}

std::size_t TextDictionary::HeldBytes() const {
  return bytes_.size() + entries_.size() * sizeof(Entry) + slots_.size() * sizeof(kFree);
}

}  // namespace skep
