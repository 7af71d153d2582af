// `skep backup`: a copy of a live warehouse, as it is at one instant.
//
// Files are first copied with no lock held. Then writers are kept from publishing, while the
// catalog is read and the files that came meanwhile are copied too. All of it reaches the backup in
// one publication, so a run that dies leaves the earlier backup whole.
#pragma once

#include <string>

#include "skep/backup.h"
#include "statement/statement.h"

namespace skep {

// Makes the directory if need be, and returns its absolute path. Throws unless it is empty, or a
// backup of the statement's warehouse.
std::string PrepareBackupDirectory(Statement& source, const std::string& destination);

// `target` is a statement of the warehouse in that directory.
BackupReport BackUp(Statement& source, Statement& target);

}  // namespace skep
