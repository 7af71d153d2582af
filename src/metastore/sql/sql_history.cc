#include "metastore/sql/sql_history.h"

#include <algorithm>

#include "base/transformed.h"
#include "metastore/sql/sql_transactions.h"
#include "metastore/trash.h"

namespace skep {
namespace {

constexpr std::int64_t kRevisionsAlwaysKept = 100;

Fingerprint FingerprintIn(const SqlRow& row) {
  return {row.Integer(0), row.Integer(1), row.Integer(2)};
}

void EraseNamesOfDroppedPartitions(SqlDatabase& sql, TableId table) {
  for (const char* erasure :
       {"DELETE FROM last_updates WHERE table_id = $1 AND partition_name <> '' AND partition_name "
        "NOT IN (SELECT name FROM partitions WHERE table_id = $1)",
        "DELETE FROM compactions WHERE table_id = $1 AND partition_name <> '' AND partition_name "
        "NOT IN (SELECT name FROM partitions WHERE table_id = $1)"}) {
    sql.Query(erasure, {Stored(table)});
  }
}

template <class T>
std::optional<T> FirstOf(std::vector<T> items) {
  return items.empty() ? std::nullopt : std::optional(std::move(items[0]));
}

}  // namespace

std::vector<Revision> SqlHistory::Load(const std::vector<SqlRow>& rows) const {
  return Transformed(rows, [&](const SqlRow& row) {
    auto revision = records_.Load<Revision>(row.Text(4));
    revision.step = row.Integer(0);
    revision.time = row.Integer(1);
    revision.expires = row.Integer(2);
    revision.token = row.Text(3);
    revision.version = row.Integer(5);
    return revision;
  });
}

std::vector<Revision> SqlHistory::List(TableId table) {
  if (sql_.SchemaVersion() < kFirstSchemaWithUndo) {
    return {};
  }
  return Load(
      sql_.Query("SELECT step, made, expires, token, record, version FROM revisions WHERE table_id "
                 "= $1 ORDER BY step",
                 {Stored(table)}));
}

std::optional<Revision> SqlHistory::Latest(TableId table) {
  return FirstOf(
      Load(sql_.Query("SELECT step, made, expires, token, record, version FROM revisions "
                      "WHERE table_id = $1 ORDER BY step DESC LIMIT 1",
                      {Stored(table)})));
}

std::optional<Revision> SqlHistory::Find(TableId table, const std::string& token) {
  return FirstOf(
      Load(sql_.Query("SELECT step, made, expires, token, record, version FROM revisions "
                      "WHERE table_id = $1 AND token = $2 ORDER BY step DESC LIMIT 1",
                      {Stored(table), token})));
}

std::vector<Undo> SqlHistory::UndoAfter(TableId table, std::int64_t step) {
  return Transformed(
      sql_.Query(
          "SELECT undo_record FROM revisions WHERE table_id = $1 AND step > $2 ORDER BY step",
          {Stored(table), step}),
      [&](const SqlRow& row) { return records_.Load<Undo>(row.Text(0)); });
}

std::int64_t SqlHistory::LatestExpiry(TableId table) {
  const auto rows = sql_.Query(
      "SELECT max(expires) FROM (SELECT expires FROM revisions WHERE table_id = $1 "
      "ORDER BY step DESC LIMIT $2) recent",
      {Stored(table), kRevisionsAlwaysKept});
  return rows.empty() ? 0 : rows[0].OptionalInteger(0).value_or(0);
}

std::optional<Fingerprint> SqlHistory::FindFingerprint(TableId table,
                                                       const std::string& partition) {
  return FirstOf(Transformed(sql_.Query("SELECT entries, bytes, digest FROM fingerprints "
                                        "WHERE table_id = $1 AND partition_name = $2",
                                        {Stored(table), partition}),
                             FingerprintIn));
}

std::map<std::string, Fingerprint> SqlHistory::Fingerprints(TableId table) {
  std::map<std::string, Fingerprint> fingerprints;
  for (const SqlRow& row : sql_.Query(
           "SELECT entries, bytes, digest, partition_name FROM fingerprints WHERE table_id = $1",
           {Stored(table)})) {
    fingerprints.emplace(row.Text(3), FingerprintIn(row));
  }
  return fingerprints;
}

std::optional<TableName> SqlHistory::NameOf(TableId table) {
  return FirstOf(
      Transformed(sql_.Query("SELECT database, name FROM tables WHERE id = $1", {Stored(table)}),
                  [](const SqlRow& row) { return TableName{row.Text(0), row.Text(1)}; }));
}

void SqlHistory::Append(TableId table, const NewRevision& next, std::int64_t now) {
  if (next.dropped != TableId{} && next.dropped != table) {
    for (const char* update : {"UPDATE revisions SET table_id = $1 WHERE table_id = $2",
                               "UPDATE fingerprints SET table_id = $1 WHERE table_id = $2"}) {
      sql_.Query(update, {Stored(table), Stored(next.dropped)});
    }
    sql_.Query("UPDATE trash SET table_id = $1 WHERE table_id = $2 AND kind = $3",
               {Stored(table), Stored(next.dropped), Stored(TrashEntry::Kind::kReplaced)});
  }
  Revision previous;
  for (const SqlRow& row : sql_.Query("SELECT step, version, made FROM revisions WHERE table_id = "
                                      "$1 ORDER BY step DESC LIMIT 1",
                                      {Stored(table)})) {
    previous = {row.Integer(0), row.Integer(1), row.Integer(2)};
  }
  Revision revision = next.revision;
  const std::int64_t retention = revision.expires - revision.time;
  revision.time = std::max(now, previous.time);
  revision.expires = revision.time + retention;
  const acid::Snapshot writes = ReadCurrentWrites(sql_, table);
  revision.high_water = writes.high_water;
  revision.open.assign(writes.open.begin(), writes.open.end());

  if (next.erases_earlier) {
    EraseRevisions(table);
    EraseNamesOfDroppedPartitions(sql_, table);
  } else if (next.has_predecessor && (next.found_changes || previous.step == 0)) {
    Revision found{.time = std::max(now - 1, previous.time),
                   .expires = revision.expires,
                   .kind = Revision::Kind::kFound,
                   .statement = previous.step == 0 ? "(the table as it was when its history began)"
                                                   : "(files changed by another program)",
                   .high_water = revision.high_water,
                   .open = revision.open};
    Insert(table, found, {}, previous);
    previous = std::move(found);
  }
  if (next.retimes_earlier) {
    sql_.Query("UPDATE revisions SET expires = made + $2 WHERE table_id = $1",
               {Stored(table), retention});
    sql_.Query("UPDATE trash SET expires = made + $2 WHERE table_id = $1 AND expires > $3",
               {Stored(table), retention, now});
  }
  if (next.changes_nothing) {
    revision.kind = Revision::Kind::kCleaning;
  }
  Insert(table, revision, next.undo, previous);
  StoreFingerprints(table, next.fingerprints);
  Trim(table, revision);
}

void SqlHistory::Insert(TableId table, Revision& revision, const Undo& undo,
                        const Revision& previous) {
  revision.step = previous.step + 1;
  revision.version = previous.version + (revision.kind == Revision::Kind::kCleaning ? 0 : 1);
  sql_.Query("INSERT INTO revisions VALUES ($1, $2, $3, $4, $5, $6, $7, $8)",
             {Stored(table), revision.step, revision.version, revision.time, revision.expires,
              revision.token, records_.Store(revision), records_.Store(undo)});
}

void SqlHistory::StoreFingerprints(TableId table, const std::vector<NewFingerprint>& fingerprints) {
  std::vector<const NewFingerprint*> known;
  std::vector<const NewFingerprint*> unknown;
  for (const NewFingerprint& one : fingerprints) {
    (one.value ? known : unknown).push_back(&one);
  }
  if (!known.empty()) {
    sql_.ExecuteEach(
        "INSERT INTO fingerprints VALUES ($1, $2, $3, $4, $5) ON CONFLICT (table_id, "
        "partition_name) DO UPDATE SET entries = $3, bytes = $4, digest = $5",
        known.size(), [&](std::size_t i, std::vector<SqlParameter>& parameters) {
          const auto& [entries, bytes, digest] = *known[i]->value;
          parameters = {Stored(table), known[i]->partition, entries, bytes, digest};
        });
  }
  if (!unknown.empty()) {
    sql_.ExecuteEach("DELETE FROM fingerprints WHERE table_id = $1 AND partition_name = $2",
                     unknown.size(), [&](std::size_t i, std::vector<SqlParameter>& parameters) {
                       parameters = {Stored(table), unknown[i]->partition};
                     });
  }
}

void SqlHistory::EraseRevisions(TableId table) {
  sql_.Query("DELETE FROM revisions WHERE table_id = $1", {Stored(table)});
  sql_.Query("UPDATE trash SET expires = 0 WHERE table_id = $1", {Stored(table)});
}

void SqlHistory::Erase(TableId table) {
  EraseRevisions(table);
  sql_.Query("DELETE FROM fingerprints WHERE table_id = $1", {Stored(table)});
}

// The one before the oldest that has not expired stays too: it is the version to go back to.
void SqlHistory::Trim(TableId table, const Revision& latest) {
  constexpr std::int64_t kStepsBetweenTrims = 32;
  if (latest.step <= kRevisionsAlwaysKept || latest.step % kStepsBetweenTrims != 0) {
    return;
  }
  const auto live = sql_.Query(
      "SELECT step FROM revisions WHERE table_id = $1 AND expires > $2 ORDER BY step LIMIT 1",
      {Stored(table), latest.time});
  const std::int64_t first_live = live.empty() ? latest.step : live[0].Integer(0);
  sql_.Query("DELETE FROM revisions WHERE table_id = $1 AND step < $2",
             {Stored(table), std::min(first_live - 1, latest.step - kRevisionsAlwaysKept)});
}

}  // namespace skep
