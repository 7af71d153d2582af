// Version 3's deletion vectors: Roaring bitmaps of row positions, in Puffin files.
#pragma once

#include <cstdint>
#include <vector>

#include "fs/file_system.h"
#include "fs/read_steps.h"

namespace skep::iceberg {

// In ascending order. `count` is how many the manifest says there are.
std::vector<std::int64_t> ReadDeletionVector(InputFile& file, ByteRange blob, std::int64_t count);

}  // namespace skep::iceberg
