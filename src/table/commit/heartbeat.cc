#include "table/commit/heartbeat.h"

#include <chrono>
#include <condition_variable>
#include <mutex>

namespace skep {

std::jthread StartHeartbeat(Transaction& transaction, std::function<void(const Error&)> on_abort) {
  return std::jthread([&transaction, on_abort = std::move(on_abort)](const std::stop_token& stop) {
    constexpr std::chrono::milliseconds kInterval{250};
    std::mutex mutex;
    std::condition_variable_any wake;
    std::unique_lock lock(mutex);
    while (!wake.wait_for(lock, stop, kInterval, [&] { return stop.stop_requested(); })) {
      try {
        transaction.Heartbeat();
      } catch (const Error& error) {
        // Any other failure is the statement's to meet, if it lasts.
        if (error.code() == ErrorCode::kAborted) {
          on_abort(error);
        }
      } catch (const std::exception&) {
        continue;  // Leaving the thread, it would end the host process.
      }
    }
  });
}

}  // namespace skep
