// What a statement tells its user about getting back what it removed.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "table/context.h"
#include "table/history/change_notes.h"

namespace skep {

// It is gathered as the commit is planned, and given once that has happened.
class Advice {
 public:
  explicit Advice(TableContext& context) : context_(context) {}

  // `entry` has the revision's token and times, whether or not it is in the trash.
  void OfRollback(const Table& table, const TrashEntry& entry);
  void OfUndrop(const TrashEntry& entry);
  void OfCopying(const TrashEntry& entry, std::span<const FileChange* const> kept);
  // A loss that nobody chose is a warning.
  void OfLoss(const std::string& subject, const std::string& reason, bool was_chosen);

  void Give() const;

 private:
  void Inform(std::string text);
  std::string Until(const TrashEntry& entry) const;

  TableContext& context_;
  std::vector<std::function<void()>> lines_;
};

// The deepest path that is or holds each of them.
std::string CommonPath(std::span<const std::string> paths);

}  // namespace skep
