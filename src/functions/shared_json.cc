#include "functions/shared_json.h"

#include <algorithm>
#include <vector>

#include "skep/column.h"

namespace skep {

// Copies of some texts, with their nodes. A text is looked up by its address, which is quicker than
// hashing it, and then compared, since the address may have been used again.
class SharedJson::Kept {
 public:
  struct Entry {
    const char* address = nullptr;
    std::string_view copy;
    Parsed parsed;
  };

  std::uint64_t round() const { return round_; }

  void StartRound() {
    ++round_;
    if (!entries_.empty()) {
      std::ranges::fill(slots_, kFree);
    }
    entries_.clear();
    document_.Clear();
    used_ = 0;
  }

  // Null if there is no room for it.
  const Entry* FindOrAdd(std::string_view text) {
    if (slots_.empty()) {
      slots_.assign(std::size_t{1} << kSlotBits, kFree);
      bytes_ = std::make_unique_for_overwrite<char[]>(kMostBytes);
    }
    constexpr std::uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
    std::size_t slot =
        reinterpret_cast<std::uintptr_t>(text.data()) * kGoldenRatio >> (64 - kSlotBits);
    while (slots_[slot] != kFree && entries_[slots_[slot]].address != text.data()) {
      slot = (slot + 1) % (std::size_t{1} << kSlotBits);
    }
    if (slots_[slot] != kFree && entries_[slots_[slot]].copy == text) {
      return &entries_[slots_[slot]];
    }
    // A text has at most as many nodes as bytes.
    if (entries_.size() == kMostEntries || used_ + text.size() > kMostBytes ||
        document_.size() + text.size() > kMostNodes) {
      return nullptr;
    }
    const std::string_view copy(bytes_.get() + used_, text.size());
    used_ += text.copy(bytes_.get() + used_, text.size());
    const JsonDocument::Node root = document_.size();
    slots_[slot] = static_cast<std::uint16_t>(entries_.size());
    return &entries_.emplace_back(text.data(), copy,
                                  Parsed{document_.Add(copy) ? &document_ : nullptr, root});
  }

 private:
  static constexpr std::size_t kMostEntries = 4 * kBatchRows;
  static constexpr int kSlotBits = 14;
  static constexpr std::uint16_t kFree = UINT16_MAX;
  static constexpr std::size_t kMostBytes = std::size_t{4} << 20;
  static constexpr std::size_t kMostNodes = 500'000;
  static_assert(kMostEntries < std::size_t{1} << kSlotBits);

  std::uint64_t round_ = 1;
  std::vector<std::uint16_t> slots_;
  std::vector<Entry> entries_;
  std::unique_ptr<char[]> bytes_;
  std::size_t used_ = 0;
  JsonDocument document_;
};

void SharedJson::StartBatch() {
  // The kernels own it, so it ends with the query. They may move from one thread to another.
  thread_local std::weak_ptr<Kept> of_thread;
  kept_ = of_thread.lock();
  if (!kept_) {
    of_thread = kept_ = std::make_shared<Kept>();
  }
  is_shared_ = kept_.use_count() > 1;
  // When a kernel has its second turn, the others have had theirs at the last batch.
  if (round_ == kept_->round()) {
    kept_->StartRound();
  }
  round_ = kept_->round();
}

SharedJson::Parsed SharedJson::Parse(std::string_view text) {
  if (const Kept::Entry* entry = is_shared_ ? kept_->FindOrAdd(text) : nullptr) {
    return entry->parsed;
  }
  return {own_.Parse(text) ? &own_ : nullptr};
}

}  // namespace skep
