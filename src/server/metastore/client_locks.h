// Hive's locks, in terms of Skep's.
#pragma once

#include "metastore/thrift/wire.h"
#include "server/metastore/call.h"

namespace skep::hms {

// Adds to what the transaction wants, and notes what the components say that it will write.
void WantLocks(MetastoreCall& call, ClientTransaction& client,
               const std::vector<TLockComponent>& components);
// Whether it now holds all that it wants. If not, it stays in the queue.
bool TryWantedLocks(MetastoreCall& call, ClientTransaction& client);

// Skep's own too. All of a transaction's locks have its id for theirs.
std::vector<TLockInfo> ShowLocks(MetastoreCall& call, const TShowLocksRequest& request);

}  // namespace skep::hms
