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
  std::optional<Codec> codec;  // Nullopt if Skep lacks it.
};

constexpr auto kCodecs = std::to_array<HadoopCodec>({
    {"Default", ".deflate", Codec::kDeflate},
    {"Deflate", ".deflate", Codec::kDeflate},
    {"Gzip", ".gz", Codec::kGzip},
    {"BZip2", ".bz2", Codec::kBzip2},
    {"ZStandard", ".zst", Codec::kZstd},
    {"Snappy", ".snappy", Codec::kSnappy},
    {"Lz4", ".lz4", Codec::kLz4},
    {"Lzop", ".lzo", std::nullopt},
    {"Lzo", ".lzo_deflate", std::nullopt},
});

}  // namespace

Codec CodecOfFile(std::string_view path) {
  for (const HadoopCodec& known : kCodecs) {
    if (!path.ends_with(known.extension)) {
      continue;
    }
    if (!known.codec) {
      throw Error(
          ErrorCode::kUnsupported,
          fmt::format("{} is text compressed as {}, which is not supported", path, known.extension),
          "Skep reads plain text, .gz, .deflate, .bz2, .zst, .snappy and .lz4.");
    }
    return *known.codec;
  }
  return Codec::kNone;
}

Codec OutputCodec(const Settings& settings) {
  if (!settings.Flag("hive.exec.compress.output")) {
    return Codec::kNone;
  }
  const std::string value = settings.Text("mapreduce.output.fileoutputformat.compress.codec");
  const std::string name = ToLower(Trim(std::string_view(value).substr(value.rfind('.') + 1)));
  for (const HadoopCodec& known : kCodecs) {
    if (known.codec && (name == ToLower(known.name) || name == ToLower(known.name) + "codec")) {
      return *known.codec;
    }
  }
  throw Error(
      ErrorCode::kUnsupported,
      fmt::format("the compression codec {} is not supported for text", value),
      "Set mapreduce.output.fileoutputformat.compress.codec to DefaultCodec, GzipCodec, "
      "BZip2Codec, ZStandardCodec, SnappyCodec or Lz4Codec of org.apache.hadoop.io.compress.");
}

std::string_view ExtensionOf(Codec codec) {
  const auto* found = std::ranges::find(kCodecs, std::optional(codec), &HadoopCodec::codec);
  return found == kCodecs.end() ? "" : found->extension;
}

}  // namespace skep::text
