// From a metastore's address to the code for its kind.

#pragma once

#include <memory>
#include <string>

#include "metastore/metastore.h"

namespace skep {

// From an absolute location, and the metastore as users name it. Throws if Skep has no such kind.
// A Hive metastore is asked where its warehouse is.
WarehouseAddress ResolveWarehouseAddress(const std::string& location, const std::string& metastore,
                                         const Settings& settings);

// Connects on first use. Until the first write makes the metastore, the warehouse reads as one with
// an empty default database. A Hive metastore keeps intents in the warehouse, which it reaches with
// `settings`, if they are given. They must outlive it.
std::unique_ptr<Metastore> OpenMetastore(const WarehouseAddress& address,
                                         const Settings* settings = nullptr);

}  // namespace skep
