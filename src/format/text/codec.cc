#include "format/text/codec.h"

#include <algorithm>
#include <array>
#include <optional>
#include <string>

#include <fmt/format.h>

#include "base/strings.h"
#include "skep/error.h"

namespace skep::text {
namespace {

struct HadoopCodec {
  std::string_view name;  // The Java class, without its package and "Codec".
  std::string_view extension;
  Codec codec;
  bool is_written = true;
};

constexpr auto kCodecs = std::to_array<HadoopCodec>({
    {"Default", ".deflate", Codec::kDeflate},
    {"Deflate", ".deflate", Codec::kDeflate},
    {"Gzip", ".gz", Codec::kGzip},
    {"BZip2", ".bz2", Codec::kBzip2},
    {"ZStandard", ".zst", Codec::kZstd},
    {"Zstd", ".zst", Codec::kZstd},
    {"Snappy", ".snappy", Codec::kSnappy},
    {"Lz4", ".lz4", Codec::kLz4},
    {"Lzop", ".lzo", Codec::kLzop, false},
    {"Lzo", ".lzo_deflate", Codec::kLzo, false},
    {"SnappyFramed", ".sz", Codec::kSnappyFrames, false},
});

const HadoopCodec& EntryOf(Codec codec) {
  return *std::ranges::find(kCodecs, codec, &HadoopCodec::codec);
}

}  // namespace

Codec CodecOfFile(std::string_view path) {
  const auto* found = std::ranges::find_if(
      kCodecs, [&](const HadoopCodec& known) { return path.ends_with(known.extension); });
  return found == kCodecs.end() ? Codec::kNone : found->codec;
}

std::optional<Codec> FindCodec(std::string_view java_class) {
  const std::string name = ToLower(Trim(java_class.substr(java_class.rfind('.') + 1)));
  for (const HadoopCodec& known : kCodecs) {
    if (name == ToLower(known.name) || name == ToLower(known.name) + "codec") {
      return known.codec;
    }
  }
  return std::nullopt;
}

Codec OutputCodec(const Settings& settings) {
  if (!settings.Flag("hive.exec.compress.output")) {
    return Codec::kNone;
  }
  const std::string value = settings.Text("mapreduce.output.fileoutputformat.compress.codec");
  if (const std::optional<Codec> codec = FindCodec(value); codec && EntryOf(*codec).is_written) {
    return *codec;
  }
  throw Error(
      ErrorCode::kUnsupported,
      fmt::format("the compression codec {} is not supported for writing", value),
      "Set mapreduce.output.fileoutputformat.compress.codec to DefaultCodec, GzipCodec, "
      "BZip2Codec, ZStandardCodec, SnappyCodec or Lz4Codec of org.apache.hadoop.io.compress.");
}

std::string_view ExtensionOf(Codec codec) {
  return codec == Codec::kNone ? "" : EntryOf(codec).extension;
}

std::string JavaClassOf(Codec codec) {
  return fmt::format("org.apache.hadoop.io.compress.{}Codec", EntryOf(codec).name);
}

}  // namespace skep::text
