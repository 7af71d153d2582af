// A table as it was: the present one, with its later revisions undone in memory.
//
// That accounts for all that Skep did. Whether another program has changed a partition's files is
// checked as each is asked for, against the fingerprint that Skep took when it last wrote there, or
// else by the times of the files and their directories.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "metastore/history.h"
#include "model/table_version.h"
#include "table/context.h"
#include "table/history/holding.h"
#include "table/past_files.h"

namespace skep {

// Writers must be kept out while it is made, and while each partition is first asked for. The files
// stay where they are under a kPast or an exclusive lock. It must not outlive its statement.
class PastTable final : public PastFiles {
 public:
  // Throws if there is no such version.
  PastTable(TableContext& context, const TableName& name, const VersionRequest& request);

  // Under its present name.
  const Table& definition() const { return definition_; }
  std::int64_t time() const { return time_; }
  // Its directory may have been renamed since.
  const std::string& present_location() const { return present_location_; }

  Listing EntriesOf(const Partition& partition) const override;
  Listing FormerEntriesOf(const Partition& partition) const override;
  // The same, with both. Bases and deltas that it does not read are left out.
  const std::vector<HeldEntry>& FilesOf(const Partition& partition) const;
  // For a directory that was no partition's: what would be in it but for Skep's later changes.
  Holding ListUnchecked(const std::string& directory) const;
  // Whether another engine has added the partition since, and so has written its files itself.
  bool WasAddedByOthers(const std::string& partition) const {
    return added_by_others_.contains(partition);
  }
  // The tables that have got some of its files by an exchange. It has taken read locks on them.
  const std::set<TableName>& other_holders() const { return other_holders_; }
  // Whether the path is in a part of the trash that is the table's own.
  bool IsKept(const std::string& path) const { return KeptDirectoryOf(path) != nullptr; }

 private:
  // What is known of a partition's files.
  struct Evidence {
    std::optional<Fingerprint> expected;  // As Skep had left them by then.
    // As the first later change found them, at `found_at`.
    std::optional<Fingerprint> found;
    std::int64_t found_at = 0;
    std::int64_t modified = 0;  // What it found had been so since then.
  };

  void MarkExpired(const std::vector<Undo>& undos, std::span<const Revision> revisions);
  void Reverse(Undo& undo, const Revision& revision, bool follows_at_once,
               std::map<std::string, Partition>& by_name);
  void LockOtherHolders(const std::vector<Undo>& undos);
  std::vector<HeldEntry> Check(const Partition& partition) const;
  // Drops those that others added later. Returns the bytes that the rest must at least have.
  std::optional<std::int64_t> Vouch(const Partition& partition, Holding& holding) const;
  void KeepSelected(const Partition& partition, std::vector<HeldEntry>& entries) const;
  const std::string* KeptDirectoryOf(std::string path) const;
  Error Refusal(const Partition& partition, bool is_erased) const;

  TableContext& context_;
  Table definition_;
  std::string present_location_;
  std::int64_t time_ = 0;
  std::string subject_;  // Such as "version 3 of default.t".
  TreeView view_;
  std::map<std::string, Evidence> evidence_;
  std::set<std::string> kept_;
  std::set<std::string> added_by_others_;
  std::set<TableName> other_holders_;

  mutable std::mutex mutex_;
  mutable std::map<std::string, std::vector<HeldEntry>> checked_;
  mutable std::map<std::string, std::shared_ptr<void>> loans_;
};

}  // namespace skep
