#include "cli/attach_report.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/strings.h"
#include "skep/error.h"

namespace skep::cli {

std::string AttachReport(const std::vector<FoundTable>& found, const std::string& location) {
  using enum FoundTable::Fate;
  if (found.empty()) {
    throw Error(ErrorCode::kInvalidPath, location + " holds no tables",
                "Name the directory that holds the warehouse's NAME.db directories.");
  }
  std::string text;
  for (const FoundTable& one : found) {
    std::string reason = one.reason;
    std::ranges::replace(reason, '\n', ' ');
    text += one.fate == kSkipped
                ? fmt::format("skipped\t{}\t{}\n", one.location, reason)
                : fmt::format("{}\t{}\t{}\n", one.fate == kAttached ? "attached" : "unchanged",
                              one.location, one.table);
  }
  const auto count = [&](FoundTable::Fate fate) {
    return std::ranges::count(found, fate, &FoundTable::fate);
  };
  return text + fmt::format("{} attached, {} already there, {} skipped\n",
                            Counted(count(kAttached), "table"), count(kAlreadyAttached),
                            count(kSkipped));
}

}  // namespace skep::cli
