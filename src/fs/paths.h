// Paths as text. An absolute path has no ".", "..", doubled or trailing slash. A remote path
// starts with a root such as "s3a://bucket" or "hdfs://host:8020". Does no I/O.
#pragma once

#include <string>
#include <string_view>

namespace skep {

std::string JoinPath(std::string_view directory, std::string_view name);
// A root is its own parent.
std::string ParentPath(std::string_view path);
std::string_view BaseName(std::string_view path);

// "/", or a remote path's scheme and authority.
std::string_view RootOf(std::string_view path);
bool IsRoot(std::string_view path);
bool IsRemote(std::string_view path);
// Whether it is in S3, where nothing can be renamed and a directory is only a prefix.
bool IsObjectPath(std::string_view path);
// For comparing paths: s3://, s3a:// and s3n:// name the same objects.
std::string WithMainScheme(std::string_view path);

// Whether `path` is `directory` or lies below it.
bool IsWithin(std::string_view path, std::string_view directory);

// Hive and its neighbours take no data from names that start with '.' or '_'.
bool IsHiddenName(std::string_view name);
// `hadoop fs -put` and `-cp` add "._COPYING_" to a file's name until it is whole.
bool IsUnfinishedCopy(std::string_view name);

// The absolute path for a location as users write it: a URL, or a path, which may be relative to
// `base` or else to the working directory. Throws for an unknown scheme, or a URL with credentials.
std::string ResolveLocation(std::string_view location, std::string_view base = {});
// The URI that Hive shows for a path.
std::string LocationUri(std::string_view path);

}  // namespace skep
