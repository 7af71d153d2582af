// What the metastore remembers of each table's changes. table/history writes it, and table/past
// reads earlier versions from it.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "layout/write_ids.h"
#include "model/table.h"

namespace skep {

// Stands for the files of a partition at some moment, so that changes by others can be noticed.
struct Fingerprint {
  std::int64_t entries = 0;
  std::int64_t bytes = 0;
  std::int64_t digest = 0;

  bool Matches(const Fingerprint& other) const {
    return entries == other.entries && digest == other.digest;
  }
};

// No partition has this name. A table has a fingerprint under it once another engine has begun to
// write bases or deltas to it, which Skep learns of only by listing them.
inline constexpr const char* kWrittenByOthers = "/";

// A file or a tree that changed its place.
struct PathMove {
  std::string from;  // Empty if it is new.
  std::string to;    // Empty if it was deleted, and not kept.
};

// Stands for the statement of a call to the metastore server.
inline constexpr const char* kAnotherEngine = "(another engine)";

// One change to a table. Times are in milliseconds since 1970.
struct Revision {
  // The numbers are stored.
  enum class Kind {
    kChange = 0,
    kCleaning = 1,  // Only moves files that no reader needs, and so makes no new version.
    kFound = 2,     // Changes nothing, but gives a version to a state that Skep did not make.
    kDrop = 3,
  };

  std::int64_t step = 0;  // Counts all of the table's revisions, without gaps.
  std::int64_t version = 0;
  std::int64_t time = 0;
  std::int64_t expires = 0;
  Kind kind = Kind::kChange;
  std::string token;  // Also the id of its entry in the trash, if it has one.
  std::string user;
  std::string statement;
  std::vector<std::string> partitions;  // The first few.
  std::int64_t partition_count = 0;
  std::optional<Statistics> added;
  std::optional<Statistics> removed;
  // The write ids that had committed once it had.
  acid::WriteId high_water{};
  std::vector<acid::WriteId> open;
};

// A partition as a change met it. An unpartitioned table has one, with no name.
struct PartitionBefore {
  std::string name;
  std::optional<Statistics> statistics;
  bool was_measured = false;            // Otherwise its files stayed, and the rest means nothing.
  std::optional<Fingerprint> expected;  // As Skep had last left it.
  std::optional<Fingerprint> found;
  std::int64_t modified = 0;  // The latest time of what was found, its directories included.
};

// What leads from the state after a revision to the one before it.
struct Undo {
  std::optional<Table> table;         // If its definition changed.
  std::vector<Partition> partitions;  // Those that were redefined or dropped.
  std::vector<std::string> added;     // The names of those that are new.
  std::vector<PartitionBefore> touched;
  std::vector<PathMove> moves;    // In the order in which they were made.
  std::vector<std::string> kept;  // The directories of the trash that some of them lead into.
  // Aborted writes whose files may have left with the moves, and that may since be forgotten.
  std::vector<acid::WriteId> aborted;
};

struct NewFingerprint {
  std::string partition;
  std::optional<Fingerprint> value;
};

// A revision before its commit, which numbers it and moves its two times to the present.
struct NewRevision {
  Revision revision;
  Undo undo;
  std::vector<NewFingerprint> fingerprints;
  // The dropped table whose history this is, or goes on from. Otherwise 0.
  TableId dropped{};
  bool has_predecessor = true;  // False if there is no earlier state to give a version to.
  bool found_changes = false;   // Others have changed the files. That state gets a version first.
  bool changes_nothing = false;
  bool erases_earlier = false;
  bool retimes_earlier = false;  // They get this one's retention.
};

class History {
 public:
  virtual ~History() = default;

  // Oldest first. Those that have expired are forgotten in time, apart from the latest hundred
  // steps.
  virtual std::vector<Revision> List(TableId table) = 0;
  virtual std::optional<Revision> Latest(TableId table) = 0;
  virtual std::optional<Revision> Find(TableId table, const std::string& token) = 0;
  // Of the revisions after `step`, oldest first.
  virtual std::vector<Undo> UndoAfter(TableId table, std::int64_t step) = 0;
  // Until when some recent change is to stay undoable.
  virtual std::int64_t LatestExpiry(TableId table) = 0;

  virtual std::optional<Fingerprint> FindFingerprint(TableId table,
                                                     const std::string& partition) = 0;
  virtual std::map<std::string, Fingerprint> Fingerprints(TableId table) = 0;
  virtual std::optional<TableName> NameOf(TableId table) = 0;
};

}  // namespace skep
