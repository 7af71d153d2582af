#include "commands/undo/trash_search.h"

#include <fmt/format.h>

#include "base/process.h"

namespace skep {

std::vector<TrashEntry> ListDropped(Statement& statement) {
  std::vector<TrashEntry> entries = statement.tables.transactions.trash().List();
  std::erase_if(entries, [now = NowMillis()](const TrashEntry& entry) {
    return entry.expires <= now || entry.kind == TrashEntry::Kind::kReplaced;
  });
  return entries;
}

std::vector<TrashEntry> FindDropped(Statement& statement, const TableName& name) {
  std::vector<TrashEntry> entries = ListDropped(statement);
  std::erase_if(entries, [&](const TrashEntry& entry) {
    return entry.name != name || entry.kind == TrashEntry::Kind::kFiles;
  });
  if (entries.empty()) {
    const bool is_database = name.table.empty();
    throw Error(
        is_database ? ErrorCode::kDatabaseNotFound : ErrorCode::kTableNotFound,
        fmt::format("the trash has no {}: it was not dropped, or has expired or been purged",
                    is_database ? "database " + name.database : "table " + name.ToString()),
        !is_database && statement.catalog().FindTable(name)
            ? "That table exists. ALTER TABLE has EXECUTE ROLLBACK and PURGE HISTORY for its "
              "earlier versions."
            : "SHOW TRASH lists what can be brought back.");
  }
  return entries;
}

}  // namespace skep
