// Definitions as the HiveQL that would make them again, in Hive's layout.
#pragma once

#include <string>
#include <vector>

#include "model/table.h"

namespace skep {

std::vector<std::string> CreateTableLines(const Table& table);
std::vector<std::string> CreateDatabaseLines(const Database& database);

}  // namespace skep
