// Keeps a transaction from timing out while its statement runs, and notices if it is aborted.
#pragma once

#include <functional>
#include <thread>

#include "metastore/transactions.h"
#include "skep/error.h"

namespace skep {

// Beats until the thread is destroyed. `on_abort` is called on it, repeatedly.
std::jthread StartHeartbeat(Transaction& transaction, std::function<void(const Error&)> on_abort);

}  // namespace skep
