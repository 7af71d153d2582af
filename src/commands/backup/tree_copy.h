// Bringing a copy of a warehouse's files up to date, in one publication of the copy.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>

#include "commands/backup/manifest.h"
#include "skep/backup.h"
#include "table/commit/publication.h"

namespace skep {

class TreeCopy {
 public:
  // The publication is one of `target`, which is local. Throws if that has files which the manifest
  // does not list.
  TreeCopy(TableContext& source, TableContext& target, Publication& publication,
           const Manifest& manifest);

  // Lists the source, and stages copies of the files that are new since the last call or backup.
  // Returns false if one changed while it was at work. `skips` is asked about each directory, by
  // the path that its copy would have.
  using Skips = std::function<bool(const std::string&)>;
  bool CatchUp(const Skips& skips = {});
  // Whether a directory of the target has files, and the source has none in its place.
  bool WouldEmpty(const std::string& directory) const;
  // Plans to make the target what the last call listed, and adds the counts to the report. Returns
  // the files for the next manifest.
  std::map<std::string, Manifest::File> Plan(BackupReport& report);

 private:
  using Tree = std::map<std::string, FileInfo>;  // By path below its root.

  Tree ListAll(TableContext& context, const Skips& skips = {}) const;
  bool HasCopyOf(const std::string& name, const FileInfo& file) const;
  bool Stage(const std::string& name, const FileInfo& file);
  void CopyPermissions(const FileInfo& model, const std::string& path) const;

  TableContext& source_;
  TableContext& target_;
  Publication& publication_;
  const Manifest& manifest_;
  const std::string home_;  // For staging.
  const Tree existing_;
  Tree wanted_;
  std::mutex mutex_;
  Tree staged_;  // With the path of each copy, and all else of its original.
};

}  // namespace skep
