// Which writes to a transactional table a reader may see.
#pragma once

#include <cstdint>
#include <memory>
#include <set>
#include <string_view>

namespace skep::acid {

// Orders the writes to one table, from 1. Distinct from TxnId, which spans the warehouse.
enum class WriteId : std::int64_t {};

inline constexpr WriteId kNoWrite{0};
inline constexpr WriteId kFirstWrite{1};

// As files, names and protocols hold it.
constexpr std::int64_t Number(WriteId id) {
  return static_cast<std::int64_t>(id);
}
constexpr std::int64_t format_as(WriteId id) {
  return Number(id);
}  // For fmt.
constexpr WriteId operator+(WriteId id, std::int64_t steps) {
  return WriteId{Number(id) + steps};
}
constexpr WriteId operator-(WriteId id, std::int64_t steps) {
  return WriteId{Number(id) - steps};
}
constexpr std::int64_t operator-(WriteId later, WriteId earlier) {
  return Number(later) - Number(earlier);
}

// Hive's list of valid ids: all up to the high-water mark, but for the open and the aborted ones.
template <class Id>
struct ValidIds {
  Id high_water{};
  std::set<Id> open;
  std::set<Id> aborted;

  // Reads Hive's text form, "db.table:highWater:minOpen:openIds:abortedIds".
  static ValidIds Parse(std::string_view text);

  bool Sees(Id id) const { return SeesAll(id, id); }
  // Both ends are included.
  bool SeesAll(Id first, Id last) const;
  bool SeesAny(Id first, Id last) const;
  // Every id up to here has ended, one way or the other.
  Id Settled() const;
};

using ValidTransactions = ValidIds<std::int64_t>;

struct Snapshot : ValidIds<WriteId> {
  // The transactions that it sees, if it came from Hive. Hive 4 names a compaction's directories
  // after its transaction, and they count only once that has committed.
  std::shared_ptr<const ValidTransactions> transactions;

  // For files whose history is unknown.
  static Snapshot Everything() { return {{WriteId{INT64_MAX - 1}}}; }
};

}  // namespace skep::acid
