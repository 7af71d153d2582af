// Hive's settings that say where the catalog and the warehouse are. Given at the start, they choose
// those, unless a flag does. A session cannot move, so any other value is refused.
#pragma once

#include <optional>
#include <string>

#include "metastore/metastore.h"

namespace skep {

// The value that is true of `address`, if `key` is one of those settings and has one.
std::optional<std::string> FindAddressSetting(const WarehouseAddress& address,
                                              const std::string& key);

// Throws if `key` is one of those settings, and `value` names another place than `address` does.
void CheckAddressSetting(const WarehouseAddress& address, Catalog& catalog, const std::string& key,
                         const std::string& value);

}  // namespace skep
