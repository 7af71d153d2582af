#include "skep/migrate.h"

#include <fmt/format.h>

#include "base/strings.h"

namespace skep {

std::vector<std::string> DescribeMigration(const TableMigration& report) {
  std::vector<std::string> lines;
  for (const FileGroup& group : report.groups) {
    const char* action = group.action == FileGroup::Action::kKeep      ? "Kept in place"
                         : group.action == FileGroup::Action::kCopy    ? "Copied without decoding"
                         : group.action == FileGroup::Action::kRewrite ? "Rewritten"
                                                                       : "Left out";
    lines.push_back(fmt::format("{}: {} ({}){}{}.", action, Counted(group.files, "file"),
                                FormatBytes(group.bytes), group.reason.empty() ? "" : ", because ",
                                group.reason));
  }
  if (report.resumed_partitions > 0) {
    lines.push_back(fmt::format("An earlier run had done {}.",
                                Counted(report.resumed_partitions, "partition")));
  }
  lines.insert(lines.end(), report.notes.begin(), report.notes.end());
  return lines;
}

}  // namespace skep
