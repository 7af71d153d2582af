// The metastore's transactions, for a session that may have temporary tables.
//
// Nobody else can see those, and they die with the process. So their locks, write ids, catalog
// changes and file steps are kept from the metastore, and all the rest is passed on to it.
#pragma once

#include <memory>

#include "fs/temporary_directory.h"
#include "metastore/transactions.h"
#include "statement/temporary_catalog.h"

namespace skep {

// The arguments must outlive the result.
std::unique_ptr<Transactions> WithTemporaryTables(Transactions& permanent,
                                                  TemporaryCatalog& catalog,
                                                  const TemporaryDirectory& directory);

}  // namespace skep
