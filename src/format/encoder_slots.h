// How the writers of columnar files share their work and their memory among threads.
#pragma once

#include <algorithm>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>

#include "settings/resources.h"

namespace skep {

// What one thread may hold of a stripe or row group. Finishing it can take as much again.
inline std::int64_t EncoderBudget(const Settings& settings) {
  constexpr std::int64_t kLeast = std::int64_t{2} << 20;
  constexpr std::int64_t kMost = std::int64_t{256} << 20;
  const auto threads = static_cast<std::int64_t>(ThreadCount(settings));
  return std::clamp(MemoryLimit(settings) / 4 / (threads + 1), kLeast, kMost);
}

// The encoders of one file, each of which makes whole stripes or row groups. A call gets the first
// that is free, so calls that never overlap share one and keep their order. Once a call has failed,
// the file lacks rows, and so every later one fails too.
template <class Encoder>
class EncoderSlots {
 public:
  explicit EncoderSlots(std::function<std::unique_ptr<Encoder>()> make) : make_(std::move(make)) {}

  // `work` takes an encoder, and returns the size of the values that it added, before encoding.
  template <class Work>
  void Use(const Work& work) {
    Slot& slot = Take();
    std::int64_t added = 0;
    try {
      added = work(*slot.encoder);
    } catch (...) {
      Release(slot, 0, std::current_exception());
      throw;
    }
    Release(slot, added, nullptr);
  }

  // Once no call is under way.
  template <class Work>
  void ForEach(const Work& work) {
    if (failure_) {
      std::rethrow_exception(failure_);
    }
    for (Slot& slot : slots_) {
      work(*slot.encoder);
    }
  }

 private:
  struct Slot {
    std::unique_ptr<Encoder> encoder;
    bool busy = false;
  };

  // Each slot costs memory and leaves a short stripe, so a file must have earned it.
  static constexpr std::int64_t kPlainBytesPerSlot = 4 << 20;

  Slot& Take() {
    std::unique_lock lock(mutex_);
    while (!failure_) {
      const auto free = std::ranges::find(slots_, false, &Slot::busy);
      if (free != slots_.end() || plain_size_ >= std::ssize(slots_) * kPlainBytesPerSlot) {
        Slot& slot = free != slots_.end() ? *free : slots_.emplace_back(make_());
        slot.busy = true;
        return slot;
      }
      released_.wait(lock);
    }
    std::rethrow_exception(failure_);
  }

  void Release(Slot& slot, std::int64_t added, const std::exception_ptr& failure) {
    const std::scoped_lock lock(mutex_);
    slot.busy = false;
    plain_size_ += added;
    if (!failure_) {
      failure_ = failure;
    }
    released_.notify_all();
  }

  const std::function<std::unique_ptr<Encoder>()> make_;
  std::mutex mutex_;
  std::condition_variable released_;
  std::deque<Slot> slots_;
  std::int64_t plain_size_ = 0;
  std::exception_ptr failure_;
};

}  // namespace skep
