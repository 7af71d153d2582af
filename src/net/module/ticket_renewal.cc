#include <algorithm>
#include <chrono>
#include <csignal>
#include <ctime>
#include <mutex>
#include <optional>
#include <thread>

#include "net/module/library.h"

namespace skep {
namespace {

class DefaultCache {
 public:
  DefaultCache() {
    if (krb5_cc_default(context(), &cache_) == 0) {
      krb5_cc_get_principal(context(), cache_, &client_);
    }
  }
  DefaultCache(const DefaultCache&) = delete;
  DefaultCache& operator=(const DefaultCache&) = delete;
  ~DefaultCache() {
    krb5_free_principal(context(), client_);
    if (cache_ != nullptr) {
      krb5_cc_close(context(), cache_);
    }
  }

  // Halfway through the life of the ticket-granting ticket, if that can be made longer.
  std::optional<std::time_t> TimeToRenew() const {
    krb5_cc_cursor cursor = nullptr;
    if (client_ == nullptr || krb5_cc_start_seq_get(context(), cache_, &cursor) != 0) {
      return std::nullopt;
    }
    std::optional<std::time_t> found;
    for (krb5_creds ticket{}; !found && krb5_cc_next_cred(context(), cache_, &cursor, &ticket) == 0;
         krb5_free_cred_contents(context(), &ticket)) {
      const krb5_ticket_times& times = ticket.times;
      if (ticket.server->length > 0 &&
          std::string_view(ticket.server->data[0].data, ticket.server->data[0].length) ==
              "krbtgt" &&
          times.renew_till > times.endtime && times.endtime > std::time(nullptr)) {
        found = (std::time_t{std::max(times.starttime, times.authtime)} + times.endtime) / 2;
      }
    }
    krb5_cc_end_seq_get(context(), cache_, &cursor);
    return found;
  }

  // The cache is replaced in one step, since other programs use it too.
  void Renew() {
    krb5_creds ticket{};
    krb5_ccache fresh = nullptr;
    if (krb5_get_renewed_creds(context(), &ticket, client_, cache_, nullptr) != 0) {
      return;
    }
    if (krb5_cc_new_unique(context(), "MEMORY", nullptr, &fresh) == 0 &&
        (krb5_cc_initialize(context(), fresh, client_) != 0 ||
         krb5_cc_store_cred(context(), fresh, &ticket) != 0 ||
         krb5_cc_move(context(), fresh, cache_) != 0)) {
      krb5_cc_destroy(context(), fresh);
    }
    krb5_free_cred_contents(context(), &ticket);
  }

 private:
  krb5_context context() const { return context_.get(); }

  const Krb5Context context_ = MakeKrb5Context();
  krb5_ccache cache_ = nullptr;
  krb5_principal client_ = nullptr;
};

// Returns the seconds until it should look again. A failure shows when a ticket is next needed.
std::time_t RenewIfDue() try {
  constexpr std::time_t kLongestPause = 60;
  DefaultCache cache;
  const std::optional<std::time_t> due = cache.TimeToRenew();
  const std::time_t now = std::time(nullptr);
  if (due && *due <= now) {
    cache.Renew();
  }
  return due ? std::clamp<std::time_t>(*due - now, 1, kLongestPause) : kLongestPause;
} catch (const GssFailure&) {
  return 60;
}

}  // namespace

void KeepTicketRenewed() {
  static std::once_flag started;
  std::call_once(started, [] {
    // The first look is not left to the thread, which a short run would end in the middle of it.
    std::thread([first_pause = RenewIfDue()] {
      sigset_t all;
      sigfillset(&all);
      pthread_sigmask(SIG_BLOCK, &all, nullptr);
      for (std::time_t pause = first_pause;; pause = RenewIfDue()) {
        std::this_thread::sleep_for(std::chrono::seconds(pause));
      }
    }).detach();
  });
}

}  // namespace skep
