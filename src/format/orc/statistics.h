// Combining the statistics of stripes into those of their file.
#pragma once

#include <orc/Type.hh>

#include "format/orc/metadata.h"

namespace skep::orc_format {

// Both describe a column of type `type`, as our encoders write them. A sum that overflows is left
// out.
void MergeStatistics(proto::ColumnStatistics& total, const proto::ColumnStatistics& other,
                     const orc::Type& type);

}  // namespace skep::orc_format
