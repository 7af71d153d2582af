#include "layout/other_tables.h"

#include <utility>

#include <fmt/format.h>

#include "base/strings.h"
#include "layout/storage_formats.h"
#include "model/capabilities.h"
#include "skep/error.h"

namespace skep {
namespace {

constexpr std::string_view kIcebergTable = "an Iceberg table";
constexpr std::string_view kDeltaTable = "a Delta Lake table";
constexpr std::string_view kHudiTable = "a Hudi table";

// By the name of a Java class, or of one of Spark's data sources.
std::optional<std::string> KindNamedBy(std::string_view name) {
  constexpr auto kKinds = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"iceberg", kIcebergTable},
      {"delta", kDeltaTable},
      {"hudi", kHudiTable},
      {"hoodie", kHudiTable},
      {"paimon", "a Paimon table"},
  });
  for (const std::string& part : Split(ToLower(name), '.')) {
    for (const auto& [word, kind] : kKinds) {
      if (part == word) {
        return std::string(kind);
      }
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> OtherKindOf(const Table& table) {
  if (table.kind == TableKind::kView) {
    return std::nullopt;
  }
  const auto property = [&](std::string_view key) {
    return FindProperty(table.properties, key).value_or("");
  };
  const std::string handler = property("storage_handler");
  const std::string provider = property("spark.sql.sources.provider");
  // Scripts for Athena set table_type, which alone does not change what the files are.
  const std::string type = property("metadata_location").empty() ? "" : property("table_type");
  for (const std::string& name : {type, handler, provider, table.storage.input_format}) {
    if (std::optional<std::string> kind = KindNamedBy(name)) {
      return kind;
    }
  }
  if (!handler.empty()) {
    return "a table of the storage handler " + handler;
  }
  // Where Hive could not read the files, Spark declares a format and columns that are not theirs.
  const FileFormat format = FileFormatOf(table.storage);
  if (!provider.empty() && !EqualsIgnoreCase(provider, "hive") &&
      (format == FileFormat::kOther || format == FileFormat::kTextSequence)) {
    return "a table of Spark's data source " + provider;
  }
  return std::nullopt;
}

void RequireHiveTable(const Table& table) {
  if (const std::optional<std::string> kind = OtherKindOf(table)) {
    if (CapabilitiesOf(table).has_own_metadata) {
      throw Error(ErrorCode::kUnsupported,
                  fmt::format("{} is {}, whose files only a commit to its metadata can change",
                              table.name.ToString(), *kind),
                  "Use a statement on the table, such as INSERT, TRUNCATE or OPTIMIZE.");
    }
    throw Error(
        ErrorCode::kUnsupported,
        fmt::format("{} is {}, which Skep cannot read or change", table.name.ToString(), *kind),
        "Use the engine that made it. DROP TABLE forgets it and leaves its files.");
  }
}

void RefuseTableLog(const Table& table, std::string_view log) {
  throw Error(ErrorCode::kUnsupported,
              fmt::format("{} holds {}, whose files Skep cannot change", table.location,
                          log == ".hoodie" ? kHudiTable : kDeltaTable),
              fmt::format("Use the engine that keeps its {}.", log));
}

}  // namespace skep
