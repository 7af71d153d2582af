// Where in the trash a removed file goes.
//
// Each entry of the trash has a directory under <warehouse>/.skep/trash. For files that cannot be
// renamed into that, it has a hidden one beside their table's. Inside, a file has the path that it
// had, through directories with the permissions of those that it left. Where those would
// all be alike, and the entry's files come from one directory, they are left out.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "fs/real_paths.h"
#include "table/context.h"

namespace skep {

class TrashPlaces {
 public:
  // Comes before each directory of an entry is made. If files are going straight into it, `parent`
  // is the directory that they leave, and the answer may be true: a directory like that one will be
  // moved there, and none need be made.
  using Announce = std::function<bool(const std::string& directory, const std::string& parent)>;

  struct Request {
    std::string entry;
    std::string path;
    std::string own_directory;    // It holds the path, which may go beside it. Or empty.
    bool has_one_parent = false;  // All the entry's files do.
  };

  TrashPlaces(TableContext& context, Announce announce)
      : context_(context), announce_(std::move(announce)), resolver_(context.settings) {}

  // Makes the directories above a free path, and returns that. Nullopt if there is no place.
  std::optional<std::string> Place(const Request& request);

  std::vector<std::string> DirectoriesOf(const std::string& entry) { return directories_[entry]; }
  // The directories in which it has made others.
  const std::set<std::string>& unsynced() const { return unsynced_; }

 private:
  std::optional<std::string> MirrorOf(const Request& request);
  bool AreAllLikeRoot(const std::string& base, std::string real_parent);
  bool ReachesWarehouse(const std::string& real_parent);
  std::string MakeMirror(const std::string& entry, const std::string& stem, const std::string& base,
                         const std::string& real_parent);
  void MakeRoot();
  void MakeLike(const std::string& path, const std::string& model);
  std::string RealPathOf(const std::string& path);

  TableContext& context_;
  const Announce announce_;
  PathResolver resolver_;
  const std::string root_ = context_.warehouse + "/.skep/trash";
  std::map<std::string, std::vector<std::string>> directories_;
  std::map<std::pair<std::string, std::string>, std::optional<std::string>> mirrors_;
  std::map<std::pair<std::string, std::string>, std::string> by_stem_and_base_;
  std::set<std::string> made_;
  std::set<std::string> unsynced_;
};

// Whether it lies in a directory that TrashPlaces could have made.
bool IsInTrash(const std::string& path);

}  // namespace skep
