#include "table/history/advice.h"

#include <fmt/format.h>

#include "base/transformed.h"
#include "fs/paths.h"
#include "model/capabilities.h"
#include "table/history/retention.h"
#include "table/history/statement_text.h"

namespace skep {

void Advice::OfRollback(const Table& table, const TrashEntry& entry) {
  const bool lasts = entry.expires > entry.time;
  if (!lasts && !CapabilitiesOf(table).is_compacted) {
    return;
  }
  const std::string start =
      fmt::format("To undo this, {}: ALTER TABLE {}",
                  lasts ? Until(entry) : "until the next compaction", NameForStatement(table.name));
  // Only the commit gives it a number.
  lines_.emplace_back([this, start, id = table.id, token = entry.id] {
    if (const std::optional<Revision> made = context_.transactions.history()->Find(id, token)) {
      context_.inform(fmt::format("{} EXECUTE ROLLBACK({});", start, made->version - 1));
    }
  });
}

void Advice::OfUndrop(const TrashEntry& entry) {
  Inform(fmt::format("To undo this, {}: UNDROP {} {};", Until(entry), KindName(entry.kind),
                     NameForStatement(entry.name)));
}

void Advice::OfCopying(const TrashEntry& entry, std::span<const FileChange* const> kept) {
  if (!kept.empty()) {
    Inform(fmt::format("To get the old files back, {}, copy them from {}", Until(entry),
                       CommonPath(Transformed(kept, &FileChange::to))));
  }
}

void Advice::OfLoss(const std::string& subject, const std::string& reason, bool was_chosen) {
  std::string text = fmt::format(
      "This cannot be undone: the old files of {} were not kept, because {}.", subject, reason);
  if (was_chosen) {
    return Inform(std::move(text));
  }
  lines_.emplace_back([this, text] { context_.warnings.Add(text); });
}

void Advice::Give() const {
  try {
    for (const auto& line : lines_) {
      line();
    }
  } catch (const Error& error) {  // The statement has taken effect, and must not fail now.
    context_.warnings.Add(fmt::format(
        "SHOW HISTORY has the version to go back to, which could not be read: {}.", error.what()));
  }
}

void Advice::Inform(std::string text) {
  lines_.emplace_back([this, text = std::move(text)] { context_.inform(text); });
}

std::string Advice::Until(const TrashEntry& entry) const {
  return "until " + TimeText(context_.settings, entry.expires / 1000 * 1000);
}

std::string CommonPath(std::span<const std::string> paths) {
  std::string common = paths.front();
  for (const std::string& path : paths) {
    while (!IsRoot(common) && !IsWithin(path, common)) {
      common = ParentPath(common);
    }
  }
  return common;
}

}  // namespace skep
