#include "base/forks.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>

#include <map>
#include <mutex>

#include "skep/error.h"

namespace skep {
namespace {

// Barriers share it, and fork() takes it alone. It prefers fork(), which busy threads would starve.
pthread_rwlock_t fork_gate = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
thread_local int barriers_on_this_thread = 0;

struct HiddenDescriptor {
  int number;
  dev_t device;
  ino_t inode;
};

// Changed only under a barrier, so a child finds it whole and unlocked.
struct HiddenDescriptors {
  std::mutex mutex;
  std::map<const HiddenFromChildren*, HiddenDescriptor> by_owner;
};

HiddenDescriptors& AllHiddenDescriptors() {
  static auto* const kAll = new HiddenDescriptors;  // Threads may outlive static objects.
  return *kAll;
}

// The numbers stay taken, so that a stray use or close in the child cannot reach another file.
void ReplaceHiddenDescriptors() {
  const int useless = open("/", O_PATH | O_CLOEXEC);
  for (const auto& [owner, hidden] : AllHiddenDescriptors().by_owner) {
    // A library may have closed its descriptor, and the number may have been given out again.
    struct stat status{};
    if (fstat(hidden.number, &status) == 0 && status.st_dev == hidden.device &&
        status.st_ino == hidden.inode && dup3(useless, hidden.number, O_CLOEXEC) < 0) {
      close(hidden.number);
    }
  }
  close(useless);
}

void WatchForks() {
  static std::once_flag once;
  std::call_once(once, [] {
    AllHiddenDescriptors();
    pthread_atfork([] { pthread_rwlock_wrlock(&fork_gate); },
                   [] { pthread_rwlock_unlock(&fork_gate); },
                   [] {
                     // The child's thread has a new id, so it cannot unlock what its parent locked.
                     fork_gate = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
                     ReplaceHiddenDescriptors();
                   });
  });
}

}  // namespace

void ProcessMark::RequireOwn() const {
  if (IsInherited()) {
    throw Error(ErrorCode::kInvalid,
                "this connection belongs to the process from which this one was forked",
                "Open a new connection after the fork.");
  }
}

ForkBarrier::ForkBarrier() {
  WatchForks();
  if (barriers_on_this_thread++ == 0) {
    pthread_rwlock_rdlock(&fork_gate);
  }
}

ForkBarrier::~ForkBarrier() {
  if (--barriers_on_this_thread == 0) {
    pthread_rwlock_unlock(&fork_gate);
  }
}

HiddenFromChildren::HiddenFromChildren(int descriptor) {
  const ForkBarrier barrier;
  HiddenDescriptors& all = AllHiddenDescriptors();
  const std::scoped_lock lock(all.mutex);
  if (struct stat status{}; fstat(descriptor, &status) == 0) {
    all.by_owner[this] = {descriptor, status.st_dev, status.st_ino};
  }
}

HiddenFromChildren::~HiddenFromChildren() {
  const ForkBarrier barrier;
  HiddenDescriptors& all = AllHiddenDescriptors();
  const std::scoped_lock lock(all.mutex);
  all.by_owner.erase(this);
}

}  // namespace skep
