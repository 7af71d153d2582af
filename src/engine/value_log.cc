#include "engine/value_log.h"

#include <algorithm>
#include <mutex>
#include <new>
#include <ranges>

#include "skep/error.h"
#include "types/text_dictionary.h"

namespace skep {
namespace {

constexpr int kLogOffsetBits = 48;
// In place of a link's size: it leads to two links, and no values.
constexpr std::uint32_t kJoint = UINT32_MAX;

}  // namespace

ValueLog::Writer& ValueLog::WriterOfThisThread() {
  {
    const std::shared_lock lock(mutex_);
    const auto own = std::ranges::find(writers_, std::this_thread::get_id(), &Writer::thread_);
    if (own != writers_.end()) {
      return *own;
    }
  }
  const std::scoped_lock lock(mutex_);
  return writers_.emplace_back(*this, (writers_.size() + 1) << kLogOffsetBits);
}

const ValueLog::Writer& ValueLog::WriterOf(std::uint64_t address) const {
  return writers_[(address >> kLogOffsetBits) - 1];
}

void ValueLog::Read(std::uint64_t address, std::span<char> buffer) const {
  const Writer& writer = WriterOf(address);
  if (address >= writer.start_) {
    std::memcpy(buffer.data(), writer.At(address), buffer.size());
  } else {
    writer.file_.ReadAt(static_cast<std::int64_t>(address % (1ULL << kLogOffsetBits)), buffer);
  }
}

void ValueLog::Writer::Replace(std::uint64_t& address, std::uint32_t& capacity,
                               std::string_view value) {
  if (!Holds(address) || value.size() > capacity) {
    // A value that keeps growing must not leave a copy of each size behind.
    const std::size_t grown =
        Holds(address) ? std::min<std::size_t>(2ULL * capacity, INT32_MAX) : 0;
    capacity = std::max(value.size(), grown);
    address = Allocate(capacity);
  }
  CopyText(At(address), value);
}

std::string_view ValueLog::Writer::Read(std::uint64_t address, std::size_t size,
                                        std::string& scratch) const {
  if (Holds(address)) {
    return {At(address), size};
  }
  scratch.resize(size);
  const std::shared_lock lock(owner_.mutex_);
  owner_.Read(address, scratch);
  return scratch;
}

void ValueLog::Writer::AppendUnlessRecent(Chain& chain, const ValueForm& form,
                                          std::string_view value) {
  constexpr std::size_t kRecentValues = 1 << 17;
  if (chain.bytes == 0 || IsSmall(chain)) {
    const char* values = chain.bytes == 0 ? nullptr : At(chain.last.address + sizeof(Link));
    for (std::string_view run(values, chain.bytes); !run.empty();) {
      const std::string_view known = form.TakeFirst(run);
      if (known.size() == value.size() && SortPrefix(known) == SortPrefix(value) &&
          (value.size() <= sizeof(std::uint64_t) || known == value)) {
        return;
      }
    }
    Append(chain, form, value);
    return;
  }
  if (recent_.empty()) {
    recent_.resize(std::min(kRecentValues, std::bit_floor(owner_.thread_budget_ / 64)));
  }
  const std::uint64_t hash = HashText(value) + ((chain.first_address * 0x9e3779b97f4a7c15U) >> 32);
  Recent& recent = recent_[hash & (recent_.size() - 1)];
  if (recent.group == chain.first_address && Holds(recent.address)) {
    std::string_view run(At(recent.address), end_ - recent.address);
    if (form.TakeFirst(run) == value) {
      return;
    }
  }
  recent = {chain.first_address, Append(chain, form, value)};
}

void ValueLog::Writer::Join(Chain& chain, const Chain& later) {
  if (chain.bytes == 0) {
    chain = later;
  } else if (later.bytes > 0) {
    const Link both[] = {chain.last, later.last};
    chain.last = {Allocate(sizeof both), kJoint};
    std::memcpy(At(chain.last.address), both, sizeof both);
    chain.capacity = 0;
    chain.bytes += later.bytes;
  }
}

// Such a group is kept in one segment, which is quick to search.
bool ValueLog::Writer::IsSmall(const Chain& chain) const {
  constexpr std::size_t kFewBytes = 96;
  return chain.bytes <= kFewBytes && chain.bytes == chain.last.size && Holds(chain.last.address);
}

// Segments grow only while they fill. After a spill they start small again, or many groups would
// each leave most of a large one empty.
void ValueLog::Writer::AddSegment(Chain& chain, std::size_t size) {
  constexpr std::size_t kSmallest = 32;
  constexpr std::size_t kLargest = 64 << 10;
  if (size > INT32_MAX) {
    throw Error(ErrorCode::kLimitExceeded, "an aggregate was given a value of more than 2 GB");
  }
  const std::size_t grown =
      Holds(chain.last.address) ? 2 * std::max<std::size_t>(chain.capacity, size) : 0;
  const std::size_t capacity = std::max(size, std::clamp(grown, kSmallest, kLargest));
  const std::uint64_t address = Allocate(sizeof(Link) + capacity);
  if (IsSmall(chain) && chain.bytes + size <= capacity) {
    std::memcpy(At(address), At(chain.last.address), sizeof(Link) + chain.bytes);
    chain.last.address = address;
  } else {
    std::memcpy(At(address), &chain.last, sizeof(Link));
    chain.last = {address, 0};
  }
  chain.capacity = capacity;
  chain.first_address = chain.bytes == 0 ? address : chain.first_address;
}

std::uint64_t ValueLog::Writer::Allocate(std::size_t size) {
  const std::size_t budget = owner_.thread_budget_;
  if (end_ > start_ && end_ - start_ + size > budget) {
    file_.Append({memory_.get(), end_ - start_});
    const std::scoped_lock lock(owner_.mutex_);
    start_ = end_;
  }
  if (const std::size_t needed = end_ - start_ + size; needed > capacity_) {
    constexpr std::size_t kFirstCapacity = 64 << 10;
    const std::size_t capacity =
        std::max({needed, kFirstCapacity, std::min(4 * capacity_, budget)});
    const std::scoped_lock lock(owner_.mutex_);
    // realloc moves large blocks without copying them.
    void* grown = std::realloc(memory_.get(), capacity);
    if (grown == nullptr) {
      throw std::bad_alloc();
    }
    std::ignore = memory_.release();
    memory_.reset(static_cast<char*>(grown));
    capacity_ = capacity;
  }
  return std::exchange(end_, end_ + size);
}

void ValueLog::Reader::Prefetch(Link last) const {
  if (last.size > 0 && last.address >= log_.WriterOf(last.address).start_) {
    __builtin_prefetch(log_.WriterOf(last.address).At(last.address));
  }
}

void ValueLog::Reader::Open(Link last) {
  segments_.clear();
  fetched_.clear();
  bytes_ = 0;
  for (unvisited_ = {last}; !unvisited_.empty();) {
    const Link link = unvisited_.back();
    unvisited_.pop_back();
    if (link.size == 0) {
      continue;
    }
    const bool is_joint = link.size == kJoint;
    Link earlier[2];
    const std::span links(reinterpret_cast<char*>(earlier), (is_joint ? 2 : 1) * sizeof(Link));
    const char* found = Find(link.address, links.size() + (is_joint ? 0 : link.size));
    if (found != nullptr) {
      std::memcpy(links.data(), found, links.size());
    } else {
      log_.Read(link.address, links);
    }
    unvisited_.push_back(earlier[0]);
    if (is_joint) {
      Prefetch(earlier[0]);
      unvisited_.push_back(earlier[1]);
    } else {
      segments_.push_back({link, found != nullptr ? found + sizeof(Link) : nullptr});
      bytes_ += link.size;
    }
  }
}

// Null if the bytes are on disk, and there is no room to keep them.
const char* ValueLog::Reader::Find(std::uint64_t address, std::size_t size) {
  constexpr std::size_t kMostFetched = 1 << 20;
  const Writer& writer = log_.WriterOf(address);
  if (address >= writer.start_) {
    return writer.At(address);
  }
  const std::size_t offset = fetched_.size();
  if (offset + size > kMostFetched) {
    return nullptr;
  }
  fetched_.reserve(kMostFetched);
  fetched_.resize(offset + size);
  log_.Read(address, std::span(fetched_).subspan(offset));
  return fetched_.data() + offset;
}

void ValueLog::Reader::ForEachRun(const std::function<void(std::string_view)>& visit) const {
  for (const auto& [link, values] : segments_ | std::views::reverse) {
    if (values != nullptr) {
      visit({values, link.size});
    } else {
      run_.resize(link.size);
      log_.Read(link.address + sizeof(Link), run_);
      visit(run_);
    }
  }
}

}  // namespace skep
