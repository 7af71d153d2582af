// From the catalog's descriptions to those of the public API.

#pragma once

#include "model/table.h"
#include "skep/catalog.h"

namespace skep {

TableDescription Describe(const Table& table);

}  // namespace skep
