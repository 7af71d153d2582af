// Merging text files without parsing them, so that nothing in their lines can be lost.
#pragma once

#include "format/format.h"

namespace skep {

// For the same files as `schema`, with one STRING column that holds each line as it is. Header and
// footer lines are skipped in reading and made anew in writing, as with `schema`.
FileSchema WholeLinesSchema(const FileSchema& schema);

}  // namespace skep
