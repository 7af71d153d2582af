#include "session/descriptions.h"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "base/transformed.h"
#include "functions/registry.h"
#include "layout/buckets.h"
#include "model/shown_properties.h"

namespace skep {
namespace {

const Constraint* FindConstraint(const Table& table, Constraint::Kind kind,
                                 const std::string& column) {
  const auto found = std::ranges::find_if(table.constraints, [&](const Constraint& constraint) {
    return constraint.kind == kind && std::ranges::count(constraint.columns, column) > 0;
  });
  return found == table.constraints.end() ? nullptr : &*found;
}

}  // namespace

TableDescription Describe(const Table& table) {
  using enum Constraint::Kind;
  const Bucketing& bucketing = table.storage.bucketing;
  TableDescription description{
      .database = table.name.database,
      .name = table.name.table,
      .type = KindText(table.kind),
      .comment = FindProperty(table.properties, "comment"),
      .partition_columns = FieldNames(table.partition_columns),
      .bucket_columns = bucketing.columns,
      .bucket_expression = bucketing.count > 0 ? BucketExpression(table, bucketing) : ""};
  for (Field& field : table.AllColumns()) {
    const Constraint* not_null = FindConstraint(table, kNotNull, field.name);
    const Constraint* fallback = FindConstraint(table, kDefault, field.name);
    description.columns.push_back(
        {std::move(field), not_null == nullptr || !not_null->enabled,
         fallback != nullptr ? std::optional(fallback->expression) : std::nullopt});
  }
  for (const Constraint& key : table.constraints) {
    if (key.kind == kPrimaryKey || key.kind == kForeignKey) {
      description.keys.push_back(
          {key.name, key.columns, key.parent.database, key.parent.table, key.parent_columns});
    }
  }
  return description;
}

std::vector<FunctionDescription> BuiltInFunctions() {
  return Transformed(AllFunctions(), [](const FunctionEntry& function) {
    return FunctionDescription{std::string(function.name), std::string(function.help),
                               function.kind == FunctionKind::kTable};
  });
}

}  // namespace skep
