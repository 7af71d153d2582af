#include "cli/migrate.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/strings.h"
#include "cli/flag.h"
#include "cli/output.h"

namespace skep::cli {
namespace {

using Json = nlohmann::ordered_json;
using Outcome = TableMigration::Outcome;

constexpr const char* kLossSetting = "skep.write.lossy";
constexpr std::array kOutcomes = {"planned", "converted", "skipped", "refused"};
constexpr std::array kActions = {"keep", "copy", "rewrite", "leave_out"};

constexpr auto kMigrateFlags = std::to_array<Flag>({
    {"", "to", "iceberg", "The table format to convert to",
     [](Options& options, Given name) {
       if (!EqualsIgnoreCase(name, "iceberg")) {
         throw UsageError(fmt::format("expected iceberg, but found '{}'", name));
       }
       options.has_migration_target = true;
     }},
    {"", "into", "DIR|URL", "Make the new tables there, and leave the old ones untouched",
     [](Options& options, Given location) { options.migrate.into = NotEmpty(location); }},
    {"", "accept-loss", "", "Cut nanoseconds, and replace bytes that are not UTF-8",
     [](Options& options, Given on) {
       options.session.settings[kLossSetting] = ParseSwitch(on) ? "true" : "false";
     }},
});

std::string Advice(const TableMigration& report) {
  const bool is_loss = report.hint.find(kLossSetting) != std::string::npos;
  return report.hint.empty()
             ? ""
             : fmt::format("  {}{}\n", report.hint, is_loss ? " Here, that is --accept-loss." : "");
}

std::string Text(const TableMigration& report, bool lists_partitions) {
  if (report.outcome == Outcome::kSkipped || report.outcome == Outcome::kRefused) {
    return fmt::format("{}: {}: {}.\n{}", report.table, kOutcomes[static_cast<int>(report.outcome)],
                       report.reason, Advice(report));
  }
  std::int64_t rows = 0;
  std::uint64_t checksum = 0;
  std::string partitions;
  for (const PartitionCheck& one : report.partitions) {
    rows += one.rows;
    checksum += one.checksum;
    if (lists_partitions && !one.partition.empty()) {
      partitions += fmt::format("  {}: {}, checksum {:016x}\n", one.partition,
                                Counted(one.rows, "row"), one.checksum);
    }
  }
  std::string out = fmt::format(
      "{}: {}: {}, checksum {:016x}\n", report.table,
      report.outcome == Outcome::kPlanned ? "would be converted" : "converted and checked",
      Counted(rows, "row"), checksum);
  for (const std::string& line : DescribeMigration(report)) {
    out += fmt::format("  {}\n", line);
  }
  return out + partitions +
         (report.metadata_file.empty() ? "" : "  Metadata: " + report.metadata_file + "\n");
}

Json ToJson(const TableMigration& report) {
  Json files = Json::array();
  for (const FileGroup& group : report.groups) {
    files.push_back({{"action", kActions[static_cast<int>(group.action)]},
                     {"reason", group.reason},
                     {"files", group.files},
                     {"bytes", group.bytes}});
  }
  Json partitions = Json::array();
  for (const PartitionCheck& one : report.partitions) {
    partitions.push_back({{"partition", one.partition},
                          {"rows", one.rows},
                          {"checksum", fmt::format("{:016x}", one.checksum)}});
  }
  return {{"table", report.table},
          {"outcome", kOutcomes[static_cast<int>(report.outcome)]},
          {"reason", report.reason},
          {"files", files},
          {"notes", report.notes},
          {"partitions", partitions},
          {"resumed_partitions", report.resumed_partitions},
          {"metadata_file", report.metadata_file},
          {"seconds_writing", report.seconds_writing},
          {"seconds_checking", report.seconds_checking}};
}

}  // namespace

std::span<const Flag> MigrateFlags() {
  return kMigrateFlags;
}

bool RunMigration(const Options& options, Session& session) {
  MigrateOptions request = options.migrate;
  request.dry_run = options.dry_run;
  if (!options.json) {
    request.on_table = [&](const TableMigration& report) {
      PrintOutput(Text(report, options.verbose));
    };
  }
  const std::vector<TableMigration> reports = session.Migrate(request);
  const auto count = [&](Outcome outcome) {
    return std::ranges::count(reports, outcome, &TableMigration::outcome);
  };
  if (options.json) {
    Json tables = Json::array();
    for (const TableMigration& report : reports) {
      tables.push_back(ToJson(report));
    }
    // Partition values need not be UTF-8.
    PrintOutput(Json{{"tables", tables}}.dump(2, ' ', false, Json::error_handler_t::replace) +
                "\n");
  } else {
    PrintOutput(fmt::format("{} {}, {} skipped, {} refused.{}\n",
                            Counted(count(Outcome::kPlanned) + count(Outcome::kConverted), "table"),
                            options.dry_run ? "to convert" : "converted", count(Outcome::kSkipped),
                            count(Outcome::kRefused),
                            options.dry_run ? " Nothing was changed." : ""));
  }
  return count(Outcome::kRefused) == 0;
}

}  // namespace skep::cli
