// Sending requests to a remote store: a bounded number at once, each until it gets through.
#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <string_view>

#include "base/cancellation.h"
#include "fs/reply.h"
#include "settings/settings.h"
#include "skep/error.h"

namespace skep {

// Calls `attempt`, with the number of earlier attempts, until its reply is not one that another
// try could change, or patience runs out. An attempt must not itself call this.
Reply SendWithRetries(const Settings& settings, const std::function<Reply(int)>& attempt);

// How many requests the process may have under way.
std::size_t ConnectionLimit(const Settings& settings);

// How often a thread that waits for a store looks for a cancellation.
inline constexpr std::chrono::milliseconds kCancellationPoll{20};

// While it lives, a cancellation ends this thread's requests, and is thrown. Only for requests that
// change nothing.
class AbandonRequests {
 public:
  explicit AbandonRequests(const Cancellation& cancellation);
  AbandonRequests(const AbandonRequests&) = delete;
  AbandonRequests& operator=(const AbandonRequests&) = delete;
  ~AbandonRequests();

 private:
  const Cancellation* const outer_;
};

// Whether that has happened on this thread.
bool AreRequestsAbandoned();

// Whether the store was busy, broken or out of reach.
bool IsTransient(const Reply& reply);

// "cannot <action> <path>: <reason>". `hint` is for a refusal, rather than a transient failure.
Error RequestError(std::string_view action, const std::string& path, const Reply& reply,
                   std::string hint);

}  // namespace skep
