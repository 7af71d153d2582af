// SKEWED BY ... STORED AS DIRECTORIES: inside a table or partition, a directory for each skewed
// value and one for all other rows. Does no I/O.
#pragma once

#include <string>

#include "model/table.h"

namespace skep {

// False also where buckets or transactions decide the layout, and where readers would take the
// directories for something else.
bool HasSkewDirectories(const Table& table);

// For example "key=484/value=val_484". The index after the last value's is for the other rows.
std::string SkewDirectory(const Skew& skew, std::size_t index);

}  // namespace skep
