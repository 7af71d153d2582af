// Hadoop's compression codecs. As in Hadoop, a text file's name alone decides which it has.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "settings/settings.h"

namespace skep::text {

enum class Codec {
  kNone,
  kGzip,
  kDeflate,
  kBzip2,
  kZstd,
  kSnappy,
  kLz4,
  // These are only read.
  kLzo,
  kLzop,
  kSnappyFrames,
};

Codec CodecOfFile(std::string_view path);
// By the name of its Java class, whatever the package.
std::optional<Codec> FindCodec(std::string_view java_class);
// What hive.exec.compress.output and the codec settings ask of new files.
Codec OutputCodec(const Settings& settings);

std::string_view ExtensionOf(Codec codec);
// For a codec that Skep writes.
std::string JavaClassOf(Codec codec);

}  // namespace skep::text
