// The directory that a backup goes to, and the mark that says of which warehouse it is one.
#pragma once

#include <string>

#include "statement/statement.h"

namespace skep {

// Makes the directory if need be, and returns its absolute path. Throws unless it is empty, or a
// backup of the statement's warehouse.
std::string PrepareBackupDirectory(Statement& source, const std::string& destination);

}  // namespace skep
