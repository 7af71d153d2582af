// Snappy's own framing, which snzip, Go and Python write. Hadoop has another.
#pragma once

#include <memory>
#include <string_view>

#include "format/text/byte_stream.h"

namespace skep::text {

inline constexpr std::string_view kSnappyFramesMagic{"\xFF\x06\0\0sNaPpY", 10};

bool HasSnappyFrames(InputFile& file);
// `file` must outlive the result.
std::unique_ptr<ByteStream> OpenSnappyFrames(InputFile& file);

}  // namespace skep::text
