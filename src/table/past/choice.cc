#include "table/past/choice.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/strings.h"
#include "table/history/retention.h"
#include "table/history/statement_text.h"

namespace skep {
namespace {

std::int64_t VersionIn(const Table& table, const VersionRequest& request) {
  const auto version = request.id ? request.id : ParseInt64(request.reference.value_or(""));
  if (!version) {
    throw Error(ErrorCode::kArgumentType,
                fmt::format("a version of {} is a number, and not {}", table.name.ToString(),
                            QuoteString(request.reference.value_or(""))),
                "Only Iceberg tables have branches and tags. For a time, write FOR SYSTEM_TIME.");
  }
  return *version;
}

}  // namespace

History& RequireHistory(TableContext& context, const Table& table) {
  if (table.kind == TableKind::kView || table.temporary) {
    throw Error(ErrorCode::kInvalid,
                fmt::format("{} is a {}, and has no history", table.name.ToString(),
                            table.temporary ? "temporary table" : "view"));
  }
  History* history = context.transactions.history();
  if (history == nullptr) {
    throw Error(ErrorCode::kUnsupported,
                fmt::format("{} has no history, because it is in a Hive metastore, where other "
                            "engines change tables without Skep's knowledge",
                            table.name.ToString()),
                "SHOW TRASH lists the files that Skep has kept. An Iceberg table has a history in "
                "any metastore.");
  }
  return *history;
}

std::size_t ChooseRevision(const Settings& settings, const Table& table,
                           std::span<const Revision> revisions, const VersionRequest& request) {
  const std::string name = table.name.ToString();
  if (revisions.empty()) {
    throw Error(ErrorCode::kInvalid, name + " has no history yet",
                "It begins with the next change to the table.");
  }
  const std::int64_t wanted = request.time ? *request.time : VersionIn(table, request);
  const auto end = std::ranges::upper_bound(revisions, wanted, {},
                                            request.time ? &Revision::time : &Revision::version);
  const std::string hint =
      fmt::format("SHOW HISTORY {} lists its versions.", NameForStatement(table.name));
  if (!request.time && (wanted < 1 || wanted > revisions.back().version)) {
    throw Error(ErrorCode::kInvalid,
                fmt::format("{} has no version {}: the latest is {}", name, wanted,
                            revisions.back().version),
                hint);
  }
  const Revision& first = revisions.front();
  if (end == revisions.begin()) {
    const std::string asked =
        request.time ? "at " + TimeText(settings, wanted) : fmt::format("at version {}", wanted);
    throw Error(ErrorCode::kInvalid,
                fmt::format("the history of {} {} {}: it begins with version {}, at {}", name,
                            asked, first.step == 1 ? "is not known" : "has expired or was purged",
                            first.version, TimeText(settings, first.time)),
                hint);
  }
  if (const Revision& chosen = *std::prev(end); chosen.kind == Revision::Kind::kDrop) {
    throw Error(
        ErrorCode::kInvalid,
        fmt::format("{} did not exist at version {}, which dropped it", name, chosen.version),
        hint);
  }
  return end - revisions.begin() - 1;
}

}  // namespace skep
