#include "fs/requests.h"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <random>
#include <thread>
#include <utility>

#include <fmt/format.h>

#include "base/forks.h"

namespace skep {
namespace {

using Clock = std::chrono::steady_clock;

thread_local const Cancellation* abandoned_by = nullptr;

void ThrowIfAbandoned() {
  if (abandoned_by != nullptr) {
    abandoned_by->ThrowIfRequested();
  }
}

void Pause(Clock::duration length) {
  for (const auto end = Clock::now() + length; Clock::now() < end; ThrowIfAbandoned()) {
    std::this_thread::sleep_until(std::min(end, Clock::now() + kCancellationPoll));
  }
}

// One of the process's places for a request under way.
class RequestSlot {
 public:
  explicit RequestSlot(std::size_t limit) {
    std::unique_lock lock(slots_.mutex);
    do {
      ThrowIfAbandoned();
    } while (!slots_.freed.wait_for(lock, kCancellationPoll, [&] { return slots_.taken < limit; }));
    ++slots_.taken;
  }
  RequestSlot(const RequestSlot&) = delete;
  RequestSlot& operator=(const RequestSlot&) = delete;

  ~RequestSlot() {
    const std::scoped_lock lock(slots_.mutex);
    --slots_.taken;
    slots_.freed.notify_all();  // Sessions may differ in their limits.
  }

 private:
  struct Slots {
    std::mutex mutex;
    std::condition_variable freed;
    std::size_t taken = 0;
  };

  Slots& slots_ = OfThisProcess<Slots>();
};

// Anywhere up to a doubling ceiling, so that clients that failed together do not return together.
std::chrono::milliseconds BackOff(int failures) {
  constexpr int kFirstCeiling = 25;
  constexpr int kLastCeiling = 3000;
  const int ceiling = std::min(kFirstCeiling << std::min(failures - 1, 10), kLastCeiling);
  std::random_device random;
  return std::chrono::milliseconds(std::uniform_int_distribution(0, ceiling)(random));
}

}  // namespace

std::size_t ConnectionLimit(const Settings& settings) {
  constexpr std::int64_t kMost = 1024;
  return std::clamp<std::int64_t>(settings.Number("skep.storage.connections"), 1, kMost);
}

AbandonRequests::AbandonRequests(const Cancellation& cancellation)
    : outer_(std::exchange(abandoned_by, &cancellation)) {}

AbandonRequests::~AbandonRequests() {
  abandoned_by = outer_;
}

bool AreRequestsAbandoned() {
  try {
    ThrowIfAbandoned();
    return false;
  } catch (const Error&) {
    return true;
  }
}

bool IsTransient(const Reply& reply) {
  return reply.status == 0 || reply.status == 408 || reply.status == 429 ||
         (reply.status >= 500 && reply.status != 501 && !reply.is_lasting);
}

Reply SendWithRetries(const Settings& settings, const std::function<Reply(int)>& attempt) {
  // Against a store that never answers, each attempt waits out a timeout.
  constexpr std::chrono::seconds kPatiencePerAttempt{10};
  const std::int64_t most =
      std::min<std::int64_t>(settings.Number("skep.storage.attempts"), 10'000);
  // It is held through the pauses, so that a store that asks for less traffic gets less.
  const RequestSlot slot(ConnectionLimit(settings));
  const auto deadline = Clock::now() + kPatiencePerAttempt * most;
  for (int attempts = 1;; ++attempts) {
    Reply reply = attempt(attempts - 1);
    ThrowIfAbandoned();
    if (!IsTransient(reply) || attempts >= most || Clock::now() > deadline) {
      return reply;
    }
    Pause(BackOff(attempts));
  }
}

Error RequestError(std::string_view action, const std::string& path, const Reply& reply,
                   std::string hint) {
  std::string reason = reply.status == 0 ? "no answer from the store"
                                         : fmt::format("the store answered {}", reply.status);
  if (!reply.code.empty()) {
    reason += " " + reply.code;
  }
  if (!reply.message.empty()) {
    reason += fmt::format(" ({})", reply.message);
  }
  if (IsTransient(reply)) {
    hint = "Check that the store is up and its address is right, then run the statement again.";
  }
  return {ErrorCode::kIo, fmt::format("cannot {} {}: {}", action, path, reason), std::move(hint)};
}

}  // namespace skep
