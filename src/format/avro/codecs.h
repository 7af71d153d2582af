// The compression of an Avro file's blocks.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace skep::avro {

enum class Codec { kNull, kDeflate, kSnappy, kZstandard };

// By the name that a file's header has.
std::optional<Codec> FindCodec(std::string_view name);
std::string_view NameOf(Codec codec);

std::string Compress(Codec codec, std::string_view block);
// Throws Damage.
std::string Decompress(Codec codec, std::string block);

}  // namespace skep::avro
