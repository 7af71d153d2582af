// `skep backup`: a copy of a live warehouse, as it is at one instant.
//
// Files are first copied with no lock held. Then writers are kept from publishing, while the
// catalog is read and the files that came meanwhile are copied too. All of it reaches the backup in
// one publication, so a run that dies leaves the earlier backup whole.
#pragma once

#include "skep/backup.h"
#include "statement/statement.h"

namespace skep {

// `target` is a statement of the warehouse in the directory that PrepareBackupDirectory gave.
BackupReport BackUp(Statement& source, Statement& target);

}  // namespace skep
