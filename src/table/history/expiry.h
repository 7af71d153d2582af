// Erasing what the trash holds. There is no daemon: statements do it as they start.
#pragma once

#include <chrono>
#include <set>
#include <string>

#include "metastore/trash.h"
#include "table/context.h"

namespace skep {

// Erases what has expired, for up to a second. What it cannot erase, it leaves for a later
// statement. A session looks only now and then, and keeps in `next_look` when that is.
void EraseExpired(TableContext& context, std::chrono::steady_clock::time_point& next_look);

// Erases one entry, expired or not. False if a statement may be using it, or this user cannot.
bool EraseIfPossible(TableContext& context, const TrashEntry& entry);

// What a statement has made to expire.
struct Purged {
  std::set<TableId> tables;  // With all that they have in the trash.
  std::set<std::string> entries;
};

// Erases that, and leaves no trace of it in the metastore. The statement has taken effect by now,
// so it only warns if some is left.
void FinishPurge(TableContext& context, Purged purged);

}  // namespace skep
