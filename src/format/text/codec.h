// Which compression a text file has. As in Hadoop, the name alone decides.
#pragma once

#include <string_view>

#include "settings/settings.h"

namespace skep::text {

enum class Codec { kNone, kGzip, kDeflate, kBzip2, kZstd, kSnappy, kLz4 };

// Throws kUnsupported for an extension of Hadoop's that Skep has no codec for.
Codec CodecOfFile(std::string_view path);
// What hive.exec.compress.output and the codec settings ask of new files.
Codec OutputCodec(const Settings& settings);

std::string_view ExtensionOf(Codec codec);

}  // namespace skep::text
