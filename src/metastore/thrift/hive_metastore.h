// A Hive 3 or 4 metastore, reached over Thrift. Hive holds the rules.
#pragma once

#include "metastore/metastore.h"

namespace skep {

inline bool IsThriftUrl(std::string_view url) {
  return url.starts_with("thrift://");
}

// The location of the metastore's default database.
std::string FindHiveWarehouse(const std::string& url, const Settings& settings);
// See OpenMetastore.
std::unique_ptr<Metastore> OpenHiveMetastore(const WarehouseAddress& address,
                                             const Settings* settings);

}  // namespace skep
