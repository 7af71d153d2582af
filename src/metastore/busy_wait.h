// How long a connection waits for its turn at the metastore.
//
// A turn takes milliseconds, unless its process has been stopped in the middle of one.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <thread>

#include "base/cancellation.h"
#include "settings/settings.h"

namespace skep {

// The turn did not come in time. Nothing was changed.
class MetastoreBusy : public Error {
 public:
  explicit MetastoreBusy(const std::string& metastore);
};

// Safe to share between threads.
class BusyWait {
 public:
  using Clock = std::chrono::steady_clock;
  using Note = std::function<void(const std::string&)>;

  BusyWait() { Renew(Settings(), nullptr); }

  // Sets the terms for the waits of a new statement. `cancellation` may be null. `note` is told of
  // long waits, but only on the calling thread.
  void Renew(const Settings& settings, std::shared_ptr<const Cancellation> cancellation,
             Note note = nullptr);
  std::chrono::seconds limit() const;
  // Says that a turn to write has come, so whoever was in the way has moved on.
  void NoteTurn();

  class Wait {
   public:
    Wait(BusyWait& busy_wait, const std::string& metastore)
        : busy_wait_(busy_wait), metastore_(metastore) {}

    // To be called after each attempt that failed. Throws MetastoreBusy once the time is up, and
    // the statement's reason once it has been cancelled.
    void GoOnOrThrow();

   private:
    BusyWait& busy_wait_;
    const std::string& metastore_;
    const Clock::time_point start_ = Clock::now();
    bool told_ = false;
  };

  // While it lives, this thread waits only for a moment. It is for work that will be tried again.
  class Hurry {
   public:
    Hurry();
    Hurry(const Hurry&) = delete;
    Hurry& operator=(const Hurry&) = delete;
    ~Hurry();
  };

 private:
  struct Terms {
    std::chrono::seconds limit{};
    std::shared_ptr<const Cancellation> cancellation;
    Note note;
    std::thread::id thread;
    // A statement that has given up must not wait all over again at each step of its cleaning up.
    bool has_given_up = false;
  };

  Terms terms() const;
  void GiveUp();

  mutable std::mutex mutex_;
  Terms terms_;
};

}  // namespace skep
