// Work on whole directory trees, for any file system.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "fs/file_system.h"
#include "settings/settings.h"

namespace skep {

// A directory's entries: those that came with it, or else a new listing.
std::optional<Listing> EntriesOf(FileSystem& fs, const FileInfo& directory);
// The files and the empty directories at or below `path`, hidden ones too.
Listing ListLeaves(FileSystem& fs, const std::string& path);
// On an object store: the objects that make up `path`, whose entries came with their contents. Each
// directory's marker is among them, whether or not it has one.
std::vector<std::string> ObjectsAmong(const std::string& path,
                                      const std::optional<Listing>& entries);

struct TreeSize {
  std::int64_t files = 0;
  std::int64_t bytes = 0;
};

// Of all at or below a local path, without following links. Nullopt if it cannot all be listed.
std::optional<TreeSize> MeasureLocalTree(const std::string& path);

// The first `most` bytes, or all if there are fewer.
std::string ReadStart(InputFile& file, std::int64_t most = INT64_MAX);

// Closes the target.
void CopyContent(InputFile& source, OutputFile& target);
// Copies a file or a tree, durably, to a free path whose parent exists.
void CopyTree(FileSystem& fs, const std::string& from, const std::string& to);

// How many threads should make calls on files like `path`: more than `local` if they mostly wait.
std::size_t IoThreads(std::string_view path, std::size_t local = 1);
// The same for opening many files and reading a little of each, which with a cold cache is waiting.
std::size_t ThreadsToOpenAll(std::string_view path, const Settings& settings);
// Calls `work` with the index of each path, on as many threads as suit them.
void ForEachPath(std::span<const std::string> paths, const std::function<void(std::size_t)>& work);

// Every file below `directory` that is not hidden, in order of path, empty ones included. There are
// none if the directory does not exist.
Listing ListDataFiles(FileSystem& fs, const std::string& directory);

// The same, from a directory's entries.
Listing DataFilesAmong(FileSystem& fs, Listing entries);

// What a Hadoop pattern matches: * and ? within a name, [a-z], and {one,two}.
Listing Glob(FileSystem& fs, const std::string& pattern);

// The directories that would have to be made for `path` to be one, outermost first.
std::vector<std::string> MissingDirectories(FileSystem& fs, const std::string& path);
// Makes them, durably.
void MakeDirectories(FileSystem& fs, const std::string& path);

}  // namespace skep
