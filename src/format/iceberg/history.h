// Finding snapshots, moving branches and tags, and expiring snapshots. Only metadata changes.
#pragma once

#include <optional>
#include <set>
#include <string>

#include "format/iceberg/metadata.h"
#include "model/table_version.h"
#include "types/time_zone.h"

namespace skep::iceberg {

// Lookups that throw, naming the table, if there is no such thing.
class History {
 public:
  // The metadata must outlive it. The zone is for messages.
  History(const Metadata& metadata, std::string table, TimeZone zone)
      : metadata_(metadata), table_(std::move(table)), zone_(std::move(zone)) {}

  // As the table spells it. An exact match comes before one in another case.
  std::optional<std::string> FindReference(const std::string& name) const;
  // `is_branch` says which kind it must be, if either.
  std::string GetReference(const std::string& name, std::optional<bool> is_branch = {}) const;
  // At the request's moment, or else the current one.
  const Snapshot& GetSnapshot(const VersionRequest& request) const;
  // The same, but it must be the current one or an ancestor of that.
  const Snapshot& GetAncestor(const VersionRequest& request) const;

 private:
  [[noreturn]] void RefuseTime(std::int64_t time, std::optional<std::int64_t> earliest) const;

  const Metadata& metadata_;
  const std::string table_;
  const TimeZone zone_;
};

// Later than all that the metadata records, even if clocks differ.
std::int64_t NextTime(const Metadata& metadata);
// Makes the branch if there is none.
void MoveBranch(Metadata& metadata, const std::string& branch, SnapshotId snapshot,
                std::int64_t time);

// What is not set is as the table's properties and its branches have it.
struct Expiry {
  std::optional<std::int64_t> older_than;
  std::optional<std::int64_t> keep_last;
  // With either of these, just the snapshots that they name go.
  std::optional<std::pair<std::int64_t, std::int64_t>> between;
  std::set<SnapshotId> ids;
};

// A snapshot that a branch or tag points to never goes.
void ExpireSnapshots(Metadata& metadata, const Expiry& expiry);

}  // namespace skep::iceberg
