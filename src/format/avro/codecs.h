// The compression of an Avro file's blocks.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "format/stream_codec.h"

namespace skep::avro {

enum class Codec { kNull, kDeflate, kSnappy, kZstandard, kBzip2, kXz };

// By the name that a file's header has.
std::optional<Codec> FindCodec(std::string_view name);
std::string_view NameOf(Codec codec);

std::string Compress(Codec codec, std::string_view block);
// Throws Damage. The result lies in `block` or in `scratch`, which is worth keeping for the next
// block.
std::string_view Decompress(Codec codec, std::string_view block, std::string& scratch);

}  // namespace skep::avro
