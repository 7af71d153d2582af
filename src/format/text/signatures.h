// What a file is, going by its bytes rather than its name.
#pragma once

#include "fs/file_system.h"

namespace skep::text {

enum class Signature {
  kNone,
  kOrc,
  kParquet,
  kSequenceFile,
  kRcFile,
  kAvro,
  kGzip,
  kBzip2,
  kZstd,
  kLz4,
  kLzop,
  kSnappyFrames,
  kXz,
  kZip
};

// The file is not empty.
Signature SignatureOf(InputFile& file);

// For a file that is about to be read as uncompressed text: throws if it is something else. `head`
// is its first bytes, if they are at hand, and spares nearly all text any further read.
void RefuseOtherFormats(InputFile& file, std::optional<std::string_view> head = std::nullopt);

}  // namespace skep::text
