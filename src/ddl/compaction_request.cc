#include "ddl/compaction_request.h"

#include <fmt/format.h>

#include "layout/other_tables.h"
#include "model/capabilities.h"
#include "statement/outcome.h"
#include "table/kinds/kinds.h"

namespace skep {

void CheckMayCompact(const Table& table, bool names_partition) {
  RequireHiveTable(table);
  TableFormatOf(table).CheckWritable(table);
  if (!CapabilitiesOf(table).is_compacted) {
    throw Error(
        ErrorCode::kCompactionOfPlainTable,
        fmt::format("cannot compact {}, which is not transactional", table.name.ToString()));
  }
  if (table.temporary) {
    throw Error(ErrorCode::kUnsupported, "compaction of a temporary table is not supported");
  }
  if (table.IsPartitioned() && !names_partition) {
    throw Error(ErrorCode::kCompactionNeedsPartition,
                "you must specify a partition to compact for partitioned tables",
                "Add PARTITION (...), or run `skep compact` for all that need it.");
  }
}

CompactionKind CompactionKindNamed(const std::string& name) {
  if (name != "minor" && name != "major") {
    throw Error(ErrorCode::kInvalid, fmt::format("there is no '{}' compaction", name),
                "Ask for 'minor' or 'major'.");
  }
  return name == "major" ? CompactionKind::kMajor : CompactionKind::kMinor;
}

Properties CompactionProperties(const ast::PropertyList& given) {
  constexpr std::string_view kPrefix = "tblprops.";
  Properties properties;
  for (const auto& [name, value] : given) {
    const std::string key = name.starts_with(kPrefix) ? name.substr(kPrefix.size()) : name;
    const auto is = [&](const char* start) { return key.starts_with(start); };
    if (is("orc.compress") || is("orc.stripe.") || is("orc.bloom.") || is("orc.row.index.") ||
        is("orc.create.index") || is("parquet.compression") || is("parquet.block.size")) {
      properties[key] = value;
    } else if (!is("compactor.") && !is("compactorthreshold.")) {
      throw Unsupported(fmt::format("a compaction with the property '{}'", name));
    }
  }
  return properties;
}

}  // namespace skep
