// A thread that attends to the person while the main one runs statements: it turns Ctrl-C into
// StatementRunner::Cancel, and draws the progress bar.
#pragma once

#include <atomic>
#include <chrono>
#include <mutex>
#include <thread>

#include "cli/output.h"
#include "fs/file_descriptor.h"
#include "skep/skep.h"

namespace skep::cli {

inline constexpr int kInterruptedStatus = 130;

class Watcher {
 public:
  // Blocks SIGINT in this thread and those that it starts, so it must be made before any other.
  // With `can_give_up`, a second Ctrl-C ends the process without waiting for the statement.
  Watcher(Console& console, bool can_give_up);
  Watcher(const Watcher&) = delete;
  Watcher& operator=(const Watcher&) = delete;
  ~Watcher();

  // Whether Ctrl-C has been pressed since the last ForgetInterrupt.
  bool interrupted() const { return interrupted_; }
  void ForgetInterrupt();

  // Returns false if Ctrl-C comes before there is something to read.
  bool WaitForInput(int descriptor) const;

  // The session is watched while this lives.
  class Statement {
   public:
    Statement(Watcher& watcher, StatementRunner& session, bool show_progress);
    Statement(const Statement&) = delete;
    Statement& operator=(const Statement&) = delete;
    ~Statement();

    void HideProgress();

   private:
    Watcher& watcher_;
  };

 private:
  void Run();
  void OnInterrupt();

  Console& console_;
  const bool can_give_up_;
  const FileDescriptor signal_;
  const FileDescriptor wake_;       // Makes the thread look at the state again.
  const FileDescriptor interrupt_;  // Stays raised as long as interrupted_ is set.
  std::atomic<bool> interrupted_ = false;

  // Held across calls to the session, so that a late Cancel cannot reach the next statement.
  std::mutex mutex_;
  StatementRunner* session_ = nullptr;
  bool show_progress_ = false;
  bool stopping_ = false;
  std::chrono::steady_clock::time_point started_;

  std::thread thread_;
};

}  // namespace skep::cli
