// The calls that Skep makes on storage. Paths are absolute. Failures throw kIo and name the path.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace skep {

class ObjectStore;
class Settings;

struct FileInfo {
  std::string path;
  std::int64_t size = 0;
  bool is_directory = false;
  // A directory's entries, if the listing that showed it had them too. See EntriesOf in trees.h.
  std::shared_ptr<const std::vector<FileInfo>> contents;
  std::int64_t modified = 0;  // Nanoseconds since 1970. On an object store, only a listing has it.
  // Tells apart files of one size and time. A renamed file may get another. Only a listing has it.
  std::uint64_t identity = 0;
};

using Listing = std::vector<FileInfo>;

// Safe to read from several threads.
class InputFile {
 public:
  virtual ~InputFile() = default;

  virtual const std::string& path() const = 0;
  virtual std::int64_t size() const = 0;
  // Fills `buffer`, or throws kCorruptFile if the file ends first.
  virtual void ReadAt(std::int64_t offset, std::span<char> buffer) = 0;
  // The same, for bytes that the caller keeps. A remote file fetches just these, and keeps none.
  virtual void ReadOnce(std::int64_t offset, std::span<char> buffer) { ReadAt(offset, buffer); }
};

// Unbuffered. A file that is destroyed without Close may hold anything.
class OutputFile {
 public:
  virtual ~OutputFile() = default;

  virtual const std::string& path() const = 0;
  virtual std::int64_t size() const = 0;
  virtual void Append(std::string_view bytes) = 0;
  // Returns once the content is durable.
  virtual void Close() = 0;
};

// Safe to share between threads. On an object store, Rename copies and then removes, so it is not
// atomic. A Publication does without it there.
class FileSystem {
 public:
  virtual ~FileSystem() = default;

  // Nullopt if nothing is there. Follows symbolic links.
  virtual std::optional<FileInfo> Stat(const std::string& path) = 0;
  // A directory's entries in order of name, or nullopt if it does not exist. A plain file lists
  // as itself.
  virtual std::optional<Listing> List(const std::string& path) = 0;
  // The same. On an object store, where one flat listing costs less than one for each directory,
  // the entries come with their contents, to any depth.
  virtual std::optional<Listing> ListWithContents(const std::string& path) { return List(path); }

  // Text that is equal for two directories if they admit the same users, and give new files the
  // same group and ACL. Nullopt if nothing is there. An object store's directories have no rules.
  virtual std::optional<std::string> AccessRules(const std::string& directory) = 0;

  virtual std::unique_ptr<InputFile> Open(const std::string& path) = 0;
  // Fails if the file exists.
  virtual std::unique_ptr<OutputFile> Create(const std::string& path) = 0;
  // Makes a durable copy, at a path that must be free.
  virtual void Copy(const std::string& from, const std::string& to) = 0;
  // The same for a source that is about to be removed, so the two may share their content. Like a
  // copy, it has the permissions of a file that is made there.
  virtual void Link(const std::string& from, const std::string& to) { Copy(from, to); }

  // The parent must exist. Does nothing if the directory does.
  virtual void MakeDirectory(const std::string& path) = 0;
  // The same for a new one, which admits those whom the directory `model` admits, or else only this
  // user.
  virtual void MakeDirectoryLike(const std::string& path, const std::string& /*model*/) {
    MakeDirectory(path);
  }
  // Whether Rename could take an entry from one directory into another. Both exist.
  virtual bool CanRename(const std::string& /*from*/, const std::string& /*into*/) { return true; }
  // Never replaces what is at `to`.
  virtual void Rename(const std::string& from, const std::string& to) = 0;
  // Makes the directory's entries durable.
  virtual void SyncDirectory(const std::string& path) = 0;

  // Removes a file or a whole tree, if it is there. Does not follow symbolic links.
  virtual void Remove(const std::string& path) = 0;
  virtual void RemoveIfEmpty(const std::string& path) = 0;

  // Serves every path for which IsObjectPath holds.
  virtual ObjectStore& objects();
};

std::unique_ptr<FileSystem> MakeLocalFileSystem();
// Local files, S3 and HDFS, each by the scheme of the path. The settings must outlive it.
std::unique_ptr<FileSystem> MakeFileSystem(const Settings& settings);

}  // namespace skep
