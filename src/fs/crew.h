// Threads for work that mostly waits for a remote store.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace skep {

// Starts each job at once, on an idle thread or a new one, so its callers must bound how many they
// have under way. Safe to share between threads.
class Crew {
 public:
  ~Crew() { Dismiss(); }

  // The job must not throw. If no thread can be had for it, it waits for one of the others; and if
  // there are none, this throws.
  void Start(std::function<void()> job);
  // Waits for the jobs, of which no more may be started meanwhile, and ends the threads.
  void Dismiss();

 private:
  void Work();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> jobs_;
  std::size_t idle_ = 0;
  bool is_dismissed_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace skep
