#include "table/commit/upload_queue.h"

#include <algorithm>
#include <utility>

#include "fs/requests.h"
#include "settings/resources.h"

namespace skep {
namespace {

class LaterClosedFile final : public OutputFile {
 public:
  LaterClosedFile(UploadQueue& queue, std::unique_ptr<OutputFile> file)
      : queue_(queue), file_(std::move(file)) {}

  const std::string& path() const override { return file_->path(); }
  std::int64_t size() const override { return file_->size(); }
  void Append(std::string_view bytes) override { file_->Append(bytes); }

  void Close() override {
    constexpr std::size_t kLeastWeight = 512 << 10;  // Each holds a descriptor until it is sent.
    queue_.Add(std::max<std::size_t>(size(), kLeastWeight), [file = file_] { file->Close(); });
  }

 private:
  UploadQueue& queue_;
  const std::shared_ptr<OutputFile> file_;
};

}  // namespace

void UploadQueue::Add(std::size_t bytes, std::function<void()> job) {
  // Little, since the last of it is sent under the statement's last locks.
  const auto most_bytes = static_cast<std::size_t>(WriterBudget(MemoryLimit(settings_)) / 8);
  std::unique_lock lock(mutex_);
  job_ended_.wait(lock, [&] { return failure_ || bytes_ == 0 || bytes_ + bytes <= most_bytes; });
  if (failure_) {
    std::rethrow_exception(failure_);
  }
  if (runners_ < ConnectionLimit(settings_)) {
    crew_.Start([this] { RunJobs(); });
    ++runners_;
  }
  bytes_ += bytes;
  waiting_.push_back({bytes, std::move(job)});
}

std::unique_ptr<OutputFile> UploadQueue::ClosingLater(std::unique_ptr<OutputFile> file) {
  return std::make_unique<LaterClosedFile>(*this, std::move(file));
}

void UploadQueue::Wait() {
  std::unique_lock lock(mutex_);
  job_ended_.wait(lock, [&] { return runners_ == 0; });
  if (failure_) {
    std::rethrow_exception(failure_);
  }
}

void UploadQueue::Abandon() {
  std::unique_lock lock(mutex_);
  const std::deque<Job> dropped = std::exchange(waiting_, {});
  lock.unlock();
  crew_.Dismiss();
}

void UploadQueue::RunJobs() {
  std::unique_lock lock(mutex_);
  while (!waiting_.empty() && !failure_) {
    Job job = std::move(waiting_.front());
    waiting_.pop_front();
    lock.unlock();
    std::exception_ptr failure;
    try {
      std::exchange(job.run, nullptr)();
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    failure_ = failure_ ? failure_ : failure;
    bytes_ -= job.bytes;
    job_ended_.notify_all();
  }
  --runners_;
  job_ended_.notify_all();
}

}  // namespace skep
