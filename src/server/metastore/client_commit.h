// Committing a client's writes, by the rule that Skep's own follow: of two overlapping transactions
// that update or delete in one partition, the first to commit wins.
#pragma once

#include "server/metastore/call.h"

namespace skep::hms {

// Ends the transaction. Throws kWriteConflict if it has lost, and kAborted if a table is gone.
void CommitClient(MetastoreCall& call, ClientTransaction& client);

}  // namespace skep::hms
