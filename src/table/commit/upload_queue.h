// Sends finished files to remote stores in the background, so that writers can go on to the next.
#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>

#include "fs/crew.h"
#include "fs/file_system.h"

namespace skep {

// Safe to share between threads. Once a job has failed, no more are run, and Add and Wait throw.
class UploadQueue {
 public:
  explicit UploadQueue(const Settings& settings) : settings_(settings) {}
  ~UploadQueue() { Abandon(); }

  // `bytes` are those that the job has yet to send. Waits while earlier jobs have too many.
  void Add(std::size_t bytes, std::function<void()> job);
  // The same file, but Close only queues its closing. It must not outlive the queue.
  std::unique_ptr<OutputFile> ClosingLater(std::unique_ptr<OutputFile> file);

  // Returns once every job so far is done.
  void Wait();
  // Drops the jobs that have not begun, and waits for the others. Nothing may be added meanwhile.
  void Abandon();

 private:
  struct Job {
    std::size_t bytes;
    std::function<void()> run;
  };

  void RunJobs();

  const Settings& settings_;
  std::mutex mutex_;
  std::condition_variable job_ended_;
  std::deque<Job> waiting_;
  std::size_t bytes_ = 0;  // Of the jobs that are waiting or running.
  std::size_t runners_ = 0;
  std::exception_ptr failure_;
  Crew crew_;
};

}  // namespace skep
