// Surviving fork() in the process that hosts Skep.
//
// A child has copies of its parent's objects, but not its threads. What those objects stand for
// (locks, connections, temporary files) is still the parent's. So the child neither uses nor
// destroys them, and makes its own.
#pragma once

#include <unistd.h>

#include <atomic>
#include <memory>

namespace skep {

// Remembers which process made the object that holds it.
class ProcessMark {
 public:
  bool IsInherited() const { return getpid() != maker_; }
  // Throws if it is inherited.
  void RequireOwn() const;

 private:
  pid_t maker_ = getpid();
};

// One T for each process, which is never destroyed. A forked child starts with a new one.
template <class T>
T& OfThisProcess() {
  struct Marked {
    ProcessMark process;
    T value{};
  };
  static std::atomic<Marked*> current = nullptr;
  Marked* seen = current;
  if (seen == nullptr || seen->process.IsInherited()) {
    auto fresh = std::make_unique<Marked>();
    if (current.compare_exchange_strong(seen, fresh.get())) {
      seen = fresh.release();
    }
  }
  return seen->value;
}

// Other threads' calls of fork() wait while one of these lives, so that no child starts in the
// middle of a short piece of work, such as one that holds a library's own mutex. They may nest.
class ForkBarrier {
 public:
  ForkBarrier();
  ForkBarrier(const ForkBarrier&) = delete;
  ForkBarrier& operator=(const ForkBarrier&) = delete;
  ~ForkBarrier();
};

// While it lives, a forked child finds the descriptor replaced by a useless one. Otherwise the
// child would keep its locks, or its connection, alive after this process had died. Open the
// descriptor and make this under one ForkBarrier.
class HiddenFromChildren {
 public:
  explicit HiddenFromChildren(int descriptor);
  HiddenFromChildren(const HiddenFromChildren&) = delete;
  HiddenFromChildren& operator=(const HiddenFromChildren&) = delete;
  ~HiddenFromChildren();
};

}  // namespace skep
