// The server's initiator, workers and cleaner: what `skep compact` does, again and again. They see
// to what no session of the server's wrote or asked for, and to what readers kept from cleaning.
#pragma once

#include <atomic>
#include <chrono>
#include <thread>

#include "server/service.h"
#include "skep/skep.h"

namespace skep::server {

class CompactionRounds {
 public:
  CompactionRounds(Warehouse& warehouse, const ServerContext& context, std::chrono::seconds pause);
  // Cancels the round that is under way.
  ~CompactionRounds();

 private:
  void RunRound();

  const ServerContext& context_;
  std::atomic<bool> running_ = false;
  std::atomic<bool> ending_ = false;
  const std::unique_ptr<Session> session_;
  std::string last_failure_;
  std::jthread thread_;
};

}  // namespace skep::server
