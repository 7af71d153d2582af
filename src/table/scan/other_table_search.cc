#include "table/scan/other_table_search.h"

#include <algorithm>
#include <array>
#include <vector>

#include <fmt/format.h>

#include "fs/paths.h"
#include "fs/trees.h"
#include "layout/storage_formats.h"
#include "model/capabilities.h"
#include "settings/resources.h"
#include "skep/error.h"

namespace skep {
namespace {

struct TableMark {
  std::string_view path;  // From the directory that it marks.
  std::string_view kind;
  std::string_view holding;  // If it is set, only a directory with such a name in it is a mark.
};

constexpr auto kTableMarks = std::to_array<TableMark>({
    {"_delta_log", "a Delta Lake table"},
    {".hoodie", "a Hudi table"},
    {".hoodie_partition_metadata", "a Hudi table"},
    {"metadata", "an Iceberg table", ".metadata.json"},
    {"schema", "a Paimon table", "schema-0"},
});

[[noreturn]] void RefuseOtherTable(std::string_view directory, std::string_view kind) {
  if (kind.find("Iceberg") != std::string_view::npos) {
    throw Error(
        ErrorCode::kUnsupported,
        fmt::format("{} holds {}: its files include rows that have been replaced or deleted",
                    directory, kind),
        "Read it as a table, with skep attach on that directory.");
  }
  throw Error(ErrorCode::kUnsupported,
              fmt::format("{} holds {}, which Skep cannot read: its files include rows that have "
                          "been replaced or deleted",
                          directory, kind),
              "Use the engine that made it, or have that export the rows as plain Parquet or ORC.");
}

bool HasMark(FileSystem& fs, const std::string& directory, const TableMark& mark) {
  const std::string path = JoinPath(directory, mark.path);
  try {
    if (mark.holding.empty()) {
      return fs.Stat(path).has_value();
    }
    return std::ranges::any_of(fs.List(path).value_or(Listing()), [&](const FileInfo& entry) {
      return BaseName(entry.path).find(mark.holding) != std::string_view::npos;
    });
  } catch (const Error& error) {
    if (error.code() == ErrorCode::kCancelled) {
      throw;
    }
    return false;  // One may be allowed to read some files, and not what lies around them.
  }
}

}  // namespace

void OtherTableSearch::Meet(std::string_view directory, std::string_view name) {
  if (name.starts_with("ducklake-") && name.ends_with(".parquet")) {
    RefuseOtherTable(directory, "a DuckLake table");
  }
  for (const TableMark& mark : kTableMarks) {
    if (name == mark.path && mark.holding.empty()) {
      RefuseOtherTable(directory, mark.kind);
    } else if (name == mark.path) {
      suspects_.emplace(directory);
    }
  }
}

void OtherTableSearch::Meet(const std::string& path, const TreeNode& tree) {
  for (const TreeNode& child : tree.children) {
    Meet(path, child.name);
  }
  for (const TreeNode& child : tree.children) {
    if (!child.children.empty()) {
      Meet(JoinPath(path, child.name), child);
    }
  }
}

void OtherTableSearch::Suspect(const std::string& directory) {
  suspects_.insert(directory);
  SuspectParents(directory);
}

void OtherTableSearch::SuspectParents(std::string directory) {
  while (!IsRoot(directory) && (BaseName(directory).find('=') != std::string_view::npos ||
                                BaseName(directory) == "data")) {
    directory = ParentPath(directory);
    if (BaseName(directory).find('=') == std::string_view::npos) {
      suspects_.insert(directory);
    }
  }
}

void OtherTableSearch::Finish() {
  if (suspects_.empty()) {
    return;
  }
  const std::vector<std::string> directories(suspects_.begin(), suspects_.end());
  ParallelFor(directories.size() * kTableMarks.size(), IoThreads(directories[0]),
              [&](std::size_t i) {
                const std::string& directory = directories[i / kTableMarks.size()];
                const TableMark& mark = kTableMarks[i % kTableMarks.size()];
                if (HasMark(fs_, directory, mark)) {
                  RefuseOtherTable(directory, mark.kind);
                }
              });
}

void RefuseOtherTables(FileSystem& fs, const Listing& files, const std::string& top) {
  OtherTableSearch search(fs);
  search.Suspect(top);
  std::set<std::string> met = {top};
  for (const FileInfo& file : files) {
    std::string directory = ParentPath(file.path);
    search.Meet(directory, BaseName(file.path));
    for (; met.insert(directory).second; directory = ParentPath(directory)) {
      search.Suspect(directory);
    }
  }
  search.Finish();
}

// A table that is read-only for the bases and deltas it once met may have been moved anywhere
// since.
bool MayLieInOtherTable(const Table& table, const std::string& warehouse) {
  return TraitsOf(table.storage).describes_itself && !CapabilitiesOf(table).has_fixed_layout &&
         (table.kind != TableKind::kManaged || !IsWithin(table.location, warehouse));
}

}  // namespace skep
