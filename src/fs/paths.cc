#include "fs/paths.h"

#include <algorithm>
#include <cctype>
#include <filesystem>

#include <fmt/format.h>

#include "base/secrets.h"
#include "base/strings.h"
#include "fs/schemes.h"
#include "skep/error.h"

namespace skep {
namespace {

// Without ".", "..", doubled or trailing slashes.
std::string NormalPath(const std::filesystem::path& path) {
  std::string absolute = std::filesystem::absolute(path).lexically_normal();
  while (absolute.size() > 1 && absolute.ends_with('/')) {
    absolute.pop_back();
  }
  return absolute.substr(absolute.starts_with("//") ? absolute.find_first_not_of('/') - 1 : 0);
}

std::string BelowRoot(std::string_view root, std::string_view path) {
  const std::string normal = NormalPath(fmt::format("/.{}", path));
  return fmt::format("{}{}", root, normal == "/" ? "" : normal);
}

// `rest` follows the scheme's colon.
std::string ResolveUrl(const std::string& scheme, std::string_view rest) {
  const std::string url = fmt::format("{}:{}{}", scheme, rest.starts_with("//") ? "" : "//", rest);
  const Scheme& known = RequireScheme(url);
  const std::string_view root = RootOf(url);
  const std::string_view authority = root.substr(scheme.size() + 3);
  if (authority.find('@') != std::string_view::npos || HideCredentials(root) != root ||
      url.find("?delegation=") != std::string::npos) {
    throw Error(ErrorCode::kInvalidPath,
                fmt::format("a location must not hold {}", known.storage.refused_in_authority),
                known.storage.credentials_hint);
  }
  const bool well_formed = std::ranges::all_of(authority, [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view(".-_:[]").find(c) != std::string_view::npos;
  });
  if (!well_formed || (authority.empty() && !known.has_default_authority)) {
    throw Error(ErrorCode::kInvalidPath,
                fmt::format("the {}: location names no valid {}", scheme, known.storage.authority));
  }
  return BelowRoot(root, std::string_view(url).substr(root.size()));
}

}  // namespace

std::string JoinPath(std::string_view directory, std::string_view name) {
  return fmt::format("{}/{}", directory == "/" ? "" : directory, name);
}

std::string ParentPath(std::string_view path) {
  if (IsRoot(path)) {
    return std::string(path);
  }
  const std::size_t slash = path.rfind('/');
  return slash == 0 ? "/" : std::string(path.substr(0, slash));
}

std::string_view BaseName(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

std::string_view RootOf(std::string_view path) {
  return IsRemote(path) ? path.substr(0, path.find('/', path.find("://") + 3)) : "/";
}

bool IsRoot(std::string_view path) {
  return path == RootOf(path);
}

bool IsRemote(std::string_view path) {
  return !path.starts_with('/') && path.find("://") != std::string_view::npos;
}

bool IsObjectPath(std::string_view path) {
  const Scheme* scheme = FindScheme(path);
  return scheme != nullptr && scheme->storage.is_object_store;
}

std::string WithMainScheme(std::string_view path) {
  const Scheme* scheme = FindScheme(path);
  if (scheme == nullptr || scheme->storage.main_scheme.empty()) {
    return std::string(path);
  }
  return std::string(scheme->storage.main_scheme).append(path.substr(scheme->name.size()));
}

bool IsWithin(std::string_view path, std::string_view directory) {
  return path.starts_with(directory) &&
         (directory == "/" || path.size() == directory.size() || path[directory.size()] == '/');
}

bool IsHiddenName(std::string_view name) {
  return name.starts_with('.') || name.starts_with('_');
}

bool IsUnfinishedCopy(std::string_view name) {
  return name.ends_with("._COPYING_");
}

std::string ResolveLocation(std::string_view location, std::string_view base) {
  if (location.empty() || location.find('\0') != std::string_view::npos) {
    throw Error(ErrorCode::kInvalidPath, QuoteString(location) + " is not a path");
  }
  const std::size_t colon = location.find(':');
  if (colon != std::string_view::npos && location.find('/') == colon + 1) {
    const std::string scheme = ToLower(location.substr(0, colon));
    location.remove_prefix(colon + 1);
    if (scheme != "file") {
      return ResolveUrl(scheme, location);
    }
    if (location.starts_with("//localhost/")) {
      location.remove_prefix(std::string_view("//localhost").size());
    }
  }
  if (IsRemote(base) && !location.starts_with('/')) {
    const std::string_view root = RootOf(base);
    return BelowRoot(root, JoinPath(base, location).substr(root.size()));
  }
  return NormalPath(std::filesystem::path(base) / location);
}

std::string LocationUri(std::string_view path) {
  return fmt::format("{}{}", IsRemote(path) ? "" : "file:", path);
}

}  // namespace skep
