// The index of locations for a Hive metastore, which has no call to search by location. So this
// reads through the catalog, starting with what lies nearest, for as long as that stays quick.
#pragma once

#include <memory>

#include "metastore/thrift/hive_catalog.h"

namespace skep::hms {

std::unique_ptr<LocationIndex> OpenHiveLocations(HiveCatalog& catalog, Connection& connection);

}  // namespace skep::hms
