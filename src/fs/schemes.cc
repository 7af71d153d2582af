#include "fs/schemes.h"

#include <algorithm>

#include <fmt/format.h>

#include "skep/error.h"

namespace skep {

extern const RemoteStorage kS3Storage, kHdfsStorage;

std::span<const Scheme> RemoteSchemes() {
  static constexpr Scheme kSchemes[] = {
      {"s3", kS3Storage},
      {"s3a", kS3Storage},
      {"s3n", kS3Storage},
      {.name = "hdfs", .storage = kHdfsStorage, .has_default_authority = true},
      {"webhdfs", kHdfsStorage},
      {"swebhdfs", kHdfsStorage},
  };
  return kSchemes;
}

const Scheme* FindScheme(std::string_view path) {
  const std::span<const Scheme> schemes = RemoteSchemes();
  const auto found = std::ranges::find_if(schemes, [&](const Scheme& scheme) {
    return path.starts_with(scheme.name) && path.substr(scheme.name.size()).starts_with("://");
  });
  return found == schemes.end() ? nullptr : &*found;
}

const Scheme& RequireScheme(std::string_view path) {
  if (const Scheme* scheme = FindScheme(path)) {
    return *scheme;
  }
  std::string known;
  for (const Scheme& scheme : RemoteSchemes()) {
    known += fmt::format("{}{}://", known.empty() ? "" : ", ", scheme.name);
  }
  throw Error(
      ErrorCode::kUnsupported,
      fmt::format("{}: locations are not supported: {}", path.substr(0, path.find(':')), path),
      fmt::format("Use a local path, or one of {}.", known));
}

}  // namespace skep
