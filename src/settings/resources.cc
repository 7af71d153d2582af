#include "settings/resources.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <fstream>
#include <mutex>
#include <random>
#include <thread>
#include <vector>

#include <fmt/format.h>

#include "base/environment.h"

namespace skep {

std::size_t ThreadCount(const Settings& settings) {
  constexpr std::int64_t kMostThreads = 1024;
  if (const std::int64_t threads = settings.Number("skep.threads"); threads > 0) {
    return static_cast<std::size_t>(std::min(threads, kMostThreads));
  }
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

std::int64_t MemoryLimit(const Settings& settings) {
  if (const std::int64_t limit = settings.Number("skep.memory.limit"); limit > 0) {
    return limit;
  }
  static const std::int64_t kAvailable = [] {
    std::int64_t memory = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    if (std::int64_t container = 0; std::ifstream("/sys/fs/cgroup/memory.max") >> container) {
      memory = std::min(memory, container);
    }
    return memory;
  }();
  return kAvailable / 4 * 3;
}

std::int64_t WriterBudget(std::int64_t memory_limit) {
  // More than this buys nothing: spilling is sequential, and cheap next to encoding.
  constexpr std::int64_t kLargest = std::int64_t{512} << 20;
  return std::min(memory_limit / 2, kLargest);
}

std::string SpillDirectory() {
  return EnvironmentOr("TMPDIR", "/tmp");
}

std::string RandomToken() {
  thread_local std::random_device random;  // Making one takes far longer than using it.
  return fmt::format("{:08x}{:08x}", random(), random());
}

void ParallelFor(std::size_t count, std::size_t threads,
                 const std::function<void(std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  std::mutex mutex;
  std::exception_ptr failure;
  const auto run = [&] {
    try {
      for (std::size_t index = next++; index < count; index = next++) {
        work(index);
      }
    } catch (...) {
      next = count;
      const std::scoped_lock lock(mutex);
      if (!failure) {
        failure = std::current_exception();
      }
    }
  };
  {
    std::vector<std::jthread> helpers;
    for (std::size_t i = 1; i < std::min(count, threads); ++i) {
      helpers.emplace_back(run);
    }
    run();
  }
  if (failure) {
    std::rethrow_exception(failure);
  }
}

}  // namespace skep
