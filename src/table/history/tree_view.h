// Directories as they would be after some moves, which are made only in memory. Moves that are
// planned show the future, and recorded ones in reverse show the past.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "fs/file_system.h"

namespace skep {

// It and its copies list each real directory once. After the last move, it is safe to share between
// threads.
class TreeView {
 public:
  struct Entry {
    std::string name;
    FileInfo file;            // With the path where it really is.
    bool is_phantom = false;  // Only its name is known.
  };

  struct Directory {
    std::optional<FileInfo> real;  // Nullopt if no directory on disk stands for it.
    bool is_phantom = false;
    std::vector<Entry> entries;  // In order of name. A plain file has itself, with no name.
  };

  explicit TreeView(FileSystem& fs) : fs_(fs) {}

  // Spares it a listing.
  void Remember(const std::string& directory, std::shared_ptr<const Listing> entries);

  void Move(const std::string& from, const std::string& to);
  // For what is on disk at `real`, whatever has been done to that path here.
  void Add(const std::string& path, const std::string& real) {
    Set(path, {Source::Kind::kReal, real});
  }
  void Remove(const std::string& path) { Set(path, {Source::Kind::kNothing}); }
  // For what belongs there and cannot be looked at: it has been erased, or is not yet uploaded.
  void AddPhantom(const std::string& path) { Set(path, {Source::Kind::kPhantom}); }

  Directory List(const std::string& path) const;

 private:
  struct Source {
    enum class Kind { kReal, kNothing, kPhantom };

    Kind kind = Kind::kReal;
    std::string path;
  };
  using Sources = std::map<std::string, Source>;

  struct Listed {
    std::mutex mutex;
    std::map<std::string, std::shared_ptr<const Listing>> directories;
  };

  Source SourceOf(const std::string& path) const;
  Sources TakeBelow(const std::string& path);
  void Set(const std::string& path, Source source);
  // Null if it does not exist.
  std::shared_ptr<const Listing> ListReal(const std::string& directory) const;
  std::optional<FileInfo> FindReal(const std::string& path) const;
  void ApplyMoves(const std::string& path, std::vector<Entry>& entries) const;

  FileSystem& fs_;
  Sources sources_;  // Each also holds for all below it that has none of its own.
  const std::shared_ptr<Listed> listed_ = std::make_shared<Listed>();
};

}  // namespace skep
