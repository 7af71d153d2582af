// The file systems behind MakeFileSystem, and the schemes that name them. To add one, define its
// RemoteStorage beside its FileSystem, and list its schemes in schemes.cc.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "fs/file_system.h"

namespace skep {

// What Skep must know of a kind of remote file system before it has made one.
struct RemoteStorage {
  // Must do no I/O. The file system reads the settings anew for every call.
  std::unique_ptr<FileSystem> (*make)(const Settings& settings);
  // One spelling for all the roots that lead to the same place. Null if WithMainScheme gives that.
  std::string (*real_root)(const Settings& settings, const std::string& root) = nullptr;
  // Set if all its schemes name the same files. Paths are then compared under this one.
  std::string_view main_scheme;
  bool is_object_store = false;

  // For errors: what follows "://" in a location, what must not, and what to do instead.
  const char* authority;
  const char* refused_in_authority;
  const char* credentials_hint;
};

struct Scheme {
  std::string_view name;
  const RemoteStorage& storage;
  bool has_default_authority = false;  // If so, a location may name none.
};

std::span<const Scheme> RemoteSchemes();
// Null for a local path, and for a scheme that is not known.
const Scheme* FindScheme(std::string_view path);
// Of a remote path. Throws kUnsupported if it is not known.
const Scheme& RequireScheme(std::string_view path);

// Serves the paths that have no scheme.
std::unique_ptr<FileSystem> MakeLocalFileSystem(const Settings& settings);

}  // namespace skep
