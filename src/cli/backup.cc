#include "cli/backup.h"

#include <fmt/format.h>

#include "base/strings.h"

namespace skep::cli {

std::string BackupText(const BackupReport& report, const std::string& destination) {
  std::string text = fmt::format(
      "Backed up {} to {}: copied {} ({}) of {} ({}).\n", Counted(report.tables, "table"),
      destination, Counted(report.copied_files, "file"), FormatBytes(report.copied_bytes),
      Counted(report.files, "file"), FormatBytes(report.bytes));
  if (!report.left_out.empty()) {
    text += "Left out, because they lie outside the warehouse. The backup still points to them:\n";
  }
  for (const auto& [table, location, partitions] : report.left_out) {
    text += fmt::format("  {}{}: {}\n", table,
                        partitions > 0 ? ", " + Counted(partitions, "partition") : "", location);
  }
  return text;
}

}  // namespace skep::cli
