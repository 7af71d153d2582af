#include "table/history/change_notes.h"

namespace skep {

void AddAmount(std::optional<Statistics>& total, const std::optional<Statistics>& more) {
  if (total && more) {
    *total += *more;
  } else {
    total.reset();
  }
}

void ChangeNotes::Count(const TableName& table, const std::optional<Statistics>& added,
                        const std::optional<Statistics>& removed) {
  Amounts& total = amounts[table];
  AddAmount(total.added, added);
  AddAmount(total.removed, removed);
}

}  // namespace skep
