#include "layout/partition_projection.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "base/strings.h"
#include "layout/partition_name.h"
#include "layout/projected_columns.h"
#include "skep/error.h"

namespace skep {
namespace {

constexpr const char* kTemplateKey = "storage.location.template";

// A value may hold slashes, as 2024/05/06 does, but must not lead up or stay where it is.
bool IsPathBelow(const std::string& text) {
  return text.find('\0') == std::string::npos &&
         std::ranges::none_of(Split(text + "/x", '/'), [](const std::string& name) {
           return name.empty() || name == "." || name == "..";
         });
}

}  // namespace

bool HasPartitionProjection(const Table& table) {
  return table.IsPartitioned() && IsTrue(table.properties, "projection.enabled");
}

void RefusePartitionProjection(const Table& table, std::string_view action) {
  if (HasPartitionProjection(table)) {
    throw Error(
        ErrorCode::kUnsupported,
        fmt::format("cannot {} {}, which uses partition projection", action, table.name.ToString()),
        fmt::format("Register its partitions instead: ALTER TABLE {0} SET TBLPROPERTIES "
                    "('projection.enabled'='false'); ALTER TABLE {0} RECOVER PARTITIONS;{1}",
                    table.name.ToString(),
                    table.properties.contains(kTemplateKey)
                        ? "\nDirectories that are not named column=value need ADD PARTITION ... "
                          "LOCATION."
                        : ""));
  }
}

PartitionProjection::PartitionProjection(const Table& table, Int128 now)
    : table_(table), storage_(std::make_shared<const Storage>(table.storage)) {
  for (const Field& column : table.partition_columns) {
    columns_.push_back(ReadProjectedColumn(table, column, now));
  }
  const std::string text = FindProperty(table.properties, kTemplateKey).value_or("");
  const auto complaint = [&](const std::string& problem) {
    return Error(ErrorCode::kInvalid,
                 fmt::format("the {} of {} {}", kTemplateKey, table.name.ToString(), problem),
                 "It needs a ${column} for each partition column, and no other.");
  };
  std::set<std::size_t> used;
  for (std::string_view rest = Trim(text); !rest.empty();) {
    const std::size_t start = std::min(rest.find("${"), rest.size());
    const std::size_t end = std::min(rest.find('}', start), rest.size());
    auto& [before, column] = template_.emplace_back(rest.substr(0, start), std::nullopt);
    if (start < rest.size()) {
      const std::string name = ToLower(rest.substr(start + 2, end - start - 2));
      column = FindField(table.partition_columns, name);
      used.insert(column ? *column : throw complaint("has ${" + name + "}"));
    }
    rest.remove_prefix(std::min(end + 1, rest.size()));
  }
  for (std::size_t i = 0; !template_.empty() && i < columns_.size(); ++i) {
    if (!used.contains(i)) {
      throw complaint("lacks ${" + table.partition_columns[i].name + "}");
    }
  }
}

std::optional<Partition> PartitionProjection::PartitionOf(
    std::span<const ProjectedValue* const> values) const {
  std::vector<std::string> texts;
  std::vector<std::string> canonical;
  for (const ProjectedValue* one : values) {
    if (one->text.empty() || one->value.is_null() ||
        (!template_.empty() && !IsPathBelow(one->text))) {
      return std::nullopt;
    }
    const Type& type = table_.partition_columns[texts.size()].type;
    canonical.push_back(type.IsText() ? one->text : PartitionText(one->value, type, ""));
    texts.push_back(one->text);
  }
  Partition partition{.name = FormatPartitionName(table_.partition_columns, canonical),
                      .storage = storage_};
  for (const auto& [before, column] : template_) {
    partition.location += before + (column ? texts[*column] : "");
  }
  if (template_.empty()) {
    partition.location =
        table_.location + "/" + FormatPartitionName(table_.partition_columns, texts);
  }
  return partition;
}

}  // namespace skep
