// The directory that a backup goes to, and the marks in it that keep a backup from replacing
// anything but an earlier, untouched one of the same warehouse.
#pragma once

#include <span>
#include <string>

#include "statement/statement.h"

namespace skep {

// Makes the directory if need be, and returns its absolute path. Throws unless it is empty, or a
// backup of the statement's warehouse.
std::string PrepareBackupDirectory(Statement& source, const std::string& destination);

// Throws if statements have changed the backup since it was made.
void RequireUntouched(TableContext& backup);

// Notes that the catalog which these changes make will be untouched too. Comes before their commit.
void ExpectCatalog(TableContext& backup, std::span<const CatalogChange> changes);

}  // namespace skep
