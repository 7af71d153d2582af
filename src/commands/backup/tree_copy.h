// Bringing a copy of a warehouse's files up to date, in one publication of the copy.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "skep/backup.h"
#include "table/commit/publication.h"

namespace skep {

// A file counts as unchanged if its size and time are those of its copy.
class TreeCopy {
 public:
  // The publication is one of `target`, which is local.
  TreeCopy(TableContext& source, TableContext& target, Publication& publication);

  // Lists the source, and stages copies of the files that are new since the last call or backup.
  // Returns false if one changed while it was at work.
  bool CatchUp();
  // Plans to make the target what the last call listed, and adds the counts to the report.
  void Plan(BackupReport& report);

 private:
  using Tree = std::map<std::string, FileInfo>;  // By path below its root.

  static Tree ListAll(TableContext& context);
  bool HasCopyOf(const std::string& name, const FileInfo& file) const;
  bool Stage(const std::string& name, const FileInfo& file);
  void CopyPermissions(const FileInfo& model, const std::string& path) const;

  TableContext& source_;
  TableContext& target_;
  Publication& publication_;
  const std::string home_;  // For staging.
  const Tree existing_;
  Tree wanted_;
  std::mutex mutex_;
  Tree staged_;  // With the path of each copy, and the size and time of its original.
};

}  // namespace skep
