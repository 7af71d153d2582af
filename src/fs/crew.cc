#include "fs/crew.h"

#include <system_error>
#include <utility>

namespace skep {

void Crew::Start(std::function<void()> job) {
  const std::scoped_lock lock(mutex_);
  try {
    if (idle_ <= jobs_.size()) {
      threads_.emplace_back([this] { Work(); });
      ++idle_;
    }
  } catch (const std::system_error&) {
    if (threads_.empty()) {
      throw;
    }
  }
  jobs_.push_back(std::move(job));
  changed_.notify_one();
}

void Crew::Dismiss() {
  std::unique_lock lock(mutex_);
  is_dismissed_ = true;
  changed_.notify_all();
  std::vector<std::jthread> threads = std::exchange(threads_, {});
  lock.unlock();
  threads.clear();
  lock.lock();
  idle_ = 0;
  is_dismissed_ = false;
}

void Crew::Work() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return is_dismissed_ || !jobs_.empty(); });
    if (jobs_.empty()) {
      return;
    }
    std::function<void()> job = std::move(jobs_.front());
    jobs_.pop_front();
    --idle_;
    lock.unlock();
    std::exchange(job, nullptr)();
    lock.lock();
    ++idle_;
  }
}

}  // namespace skep
