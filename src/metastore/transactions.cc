#include "metastore/transactions.h"

#include <algorithm>

#include <fmt/format.h>

namespace skep {

std::string TransactionInfo::Describe() const {
  const std::string of_process = process != 0 ? fmt::format("process {} of ", process) : "";
  return fmt::format("transaction {} ({}{} on {})", static_cast<std::int64_t>(id), of_process, user,
                     host);
}

const LockInfo* FindBlockerAmong(std::span<const LockInfo> locks, const LockInfo& waiting) {
  const auto blocker = std::ranges::find_if(locks, [&](const LockInfo& other) {
    return !waiting.acquired && other.owner.id != waiting.owner.id &&
           Conflict(waiting.lock, other.lock) &&
           (other.acquired || other.owner.id < waiting.owner.id);
  });
  return blocker == locks.end() ? nullptr : &*blocker;
}

namespace {

Error CannotDetach() {
  return {ErrorCode::kUnsupported, "a job of several processes cannot run on a Hive metastore",
          "Use SQLite or PostgreSQL."};
}

}  // namespace

TxnId Transaction::Detach(const Detachment& /*detachment*/) {
  throw CannotDetach();
}

void Transactions::Renew(TxnId /*id*/) {
  throw CannotDetach();
}

std::unique_ptr<Transaction> Transactions::Resume(TxnId /*id*/) {
  throw CannotDetach();
}

}  // namespace skep
