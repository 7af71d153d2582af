#include "metastore/busy_wait.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

namespace skep {
namespace {

constexpr std::chrono::milliseconds kMoment{100};
// Healthy neighbours need their turns too. So a cancelled statement can still clean up after
// itself, and one that will wait for no lock on a table can still run.
constexpr std::chrono::seconds kLeastWaitIfCancelled{1};
constexpr std::chrono::seconds kLeastWait{2};

thread_local bool is_hurried = false;

}  // namespace

MetastoreBusy::MetastoreBusy(const std::string& metastore)
    : Error(ErrorCode::kLockTimeout,
            fmt::format("gave up waiting for a lock on the metastore {}", metastore),
            "A process may have been stopped while it was writing there. Resume or end it, or "
            "raise skep.lock.timeout.seconds.") {}

void BusyWait::Renew(const Settings& settings, std::shared_ptr<const Cancellation> cancellation,
                     Note note) {
  const std::chrono::seconds limit(
      std::min<std::int64_t>(settings.Number("skep.lock.timeout.seconds"), INT32_MAX));
  const std::scoped_lock lock(mutex_);
  terms_ = {std::max(limit, kLeastWait), std::move(cancellation), std::move(note),
            std::this_thread::get_id()};
}

std::chrono::seconds BusyWait::limit() const {
  const std::scoped_lock lock(mutex_);
  return terms_.limit;
}

void BusyWait::NoteTurn() {
  const std::scoped_lock lock(mutex_);
  terms_.has_given_up = false;
}

BusyWait::Terms BusyWait::terms() const {
  const std::scoped_lock lock(mutex_);
  return terms_;
}

void BusyWait::GiveUp() {
  const std::scoped_lock lock(mutex_);
  terms_.has_given_up = true;
}

void BusyWait::Wait::GoOnOrThrow() {
  const Clock::duration waited = Clock::now() - start_;
  if (waited < kMoment) {
    return;
  }
  if (is_hurried) {
    throw MetastoreBusy(metastore_);
  }
  const Terms terms = busy_wait_.terms();
  try {
    if (terms.cancellation && (terms.has_given_up || waited >= kLeastWaitIfCancelled)) {
      terms.cancellation->ThrowIfRequested();
    }
    if (terms.has_given_up || waited >= terms.limit) {
      throw MetastoreBusy(metastore_);
    }
  } catch (const Error&) {
    busy_wait_.GiveUp();
    throw;
  }
  if (waited >= kLeastWait && terms.note && terms.thread == std::this_thread::get_id() &&
      !std::exchange(told_, true)) {
    terms.note(fmt::format("Waiting for a lock on the metastore {}, which another process is using",
                           metastore_));
  }
}

BusyWait::Hurry::Hurry() {
  is_hurried = true;
}

BusyWait::Hurry::~Hurry() {
  is_hurried = false;
}

}  // namespace skep
