// Whether a change that was worked out on one snapshot still holds on the newest.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <unordered_map>

#include "table/iceberg/metadata_commit.h"

namespace skep::iceberg {

// Its checks throw kWriteConflict. The arguments must outlive it.
class Rebase {
 public:
  // It looks only at the partitions with those keys, or else at all.
  Rebase(TableContext& context, const Version& base, const Version& now,
         std::optional<std::set<std::string>> partitions);

  // The file must still be there, with the same deletes. Returns it as it now is.
  const FileTask& RequireUnchanged(const FileTask& task,
                                   bool allow_new_equality_deletes = false) const;
  // The partitions must have the same files.
  void RequireSameFiles() const;
  // No rows can have been added, anywhere, that the statement's scans might have chosen.
  void RequireNoRowsToChoose() const;
  void RequireNoRollback() const;

  const FilePlan& plan() const { return plan_; }

 private:
  bool HasMoved() const;
  FilePlan Plan(const Version& version, const Snapshot* snapshot) const;

  TableContext& context_;
  const Version& base_;
  const Version& now_;
  const Snapshot* head_;
  const std::optional<std::set<std::string>> partitions_;
  const FilePlan plan_;
  std::unordered_map<std::string_view, const FileTask*> by_path_;
};

// The branch that `base` was read from, as it is now. Throws if that has been dropped.
const Snapshot* HeadOf(const Version& base, const Version& now);

// True for any row that one of the statement's scans for rows to change might have returned.
Predicate ScannedPredicate(const Version& version);

}  // namespace skep::iceberg
