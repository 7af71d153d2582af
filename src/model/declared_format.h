// The table format that a table's properties declare. Only the formats under table/ and
// capabilities.cc ask this. All other code asks what the table can do, in capabilities.h.

#pragma once

#include "model/table.h"

namespace skep {

bool IsTransactional(const Table& table);

// Transactional, with rows that can be updated and deleted. Otherwise it is insert-only.
bool IsFullAcid(const Table& table);

}  // namespace skep
