// Making one warehouse's catalog a copy of another's.
#pragma once

#include <vector>

#include "skep/backup.h"
#include "table/context.h"

namespace skep {

// The changes that would make the catalog of `target` that of `source`, with the locations that lie
// in the one warehouse moved to the other. Writes that are still open count as aborted. Adds the
// tables, and the locations that lie outside, to the report. Nobody may be changing `source`.
std::vector<CatalogChange> CopyCatalog(TableContext& source, TableContext& target,
                                       BackupReport& report);

}  // namespace skep
