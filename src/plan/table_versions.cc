#include "plan/table_versions.h"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "base/strings.h"
#include "base/transformed.h"
#include "functions/cast.h"
#include "layout/partition_name.h"
#include "model/capabilities.h"
#include "plan/binder.h"
#include "plan/partition_spec.h"
#include "types/datetime.h"
#include "types/value_text.h"

namespace skep::plan {

std::int64_t TimeArgument(Analyzer& analyzer, const ast::Expression& expression) {
  return At(expression.position, [&] {
    const ExprPtr given = BindConstant(analyzer, expression, "a point in time");
    const ExprPtr time =
        given->type.IsText() || IsPointInTime(given->type)
            ? Coerce(given, TypeKind::kTimestampLocalTz, analyzer.context().functions)
            : nullptr;
    if (!time || time->constant()->is_null()) {
      throw Error(ErrorCode::kArgumentType,
                  DisplayText(*given->constant(), given->type) + " is not a point in time",
                  "Write it as '2024-05-06 07:08:09'.");
    }
    return static_cast<std::int64_t>(FloorDiv(time->constant()->integer(), 1'000'000));
  });
}

VersionRequest RequestFor(Analyzer& analyzer, const std::optional<ast::Moment>& moment) {
  if (!moment) {
    return {};
  }
  if (moment->is_time) {
    return {.time = TimeArgument(analyzer, *moment->value)};
  }
  const ExprPtr given = BindConstant(analyzer, *moment->value, "a version");
  if (given->constant()->is_null() || !(given->type.IsText() || given->type.IsInteger())) {
    throw Error(ErrorCode::kArgumentType,
                "a version is a number, or the name of an Iceberg table's branch or tag in quotes")
        .At(moment->value->position);
  }
  return given->type.IsText() ? VersionRequest{.reference = given->constant()->string()}
                              : VersionRequest{.id = given->constant()->int64()};
}

VersionRequest RequestForRollback(Analyzer& analyzer, const ast::Expression& argument) {
  const ExprPtr given = BindConstant(analyzer, argument, "ROLLBACK");
  const Value& value = *given->constant();
  if (!value.is_null() && given->type.IsInteger()) {
    return {.id = value.int64()};
  }
  if (!value.is_null() && given->type.IsText() && ParseInt64(value.string())) {
    return {.reference = value.string()};
  }
  return {.time = TimeArgument(analyzer, argument)};
}

void RequireVersions(const Table& table, std::string_view feature) {
  if (!CapabilitiesOf(table).has_own_metadata) {
    throw Error(
        ErrorCode::kInvalid,
        fmt::format("{} needs an Iceberg table, and {} is not one", feature, table.name.ToString()),
        table.kind == TableKind::kView ? "" : "ALTER TABLE ... CONVERT TO ICEBERG makes it one.");
  }
}

Query MetadataRows(Analyzer& analyzer, const Table& table) {
  const std::vector<Column> columns = Transformed(table.storage.columns, [&](const Field& field) {
    return analyzer.NewColumn(field.type, field.name);
  });
  return {MakePlan(Values{table.version->rows}, {}, columns), columns};
}

Table PartitionedBy(const Table& table, const ast::PartitionSpec& clause) {
  Table view{.name = table.name};
  for (const ast::PartitionValue& value : clause) {
    const std::optional<std::size_t> index = FindField(table.storage.columns, value.column);
    if (!index || std::ranges::count(table.version->identity_columns, *index) == 0) {
      const std::vector<std::string>& terms = table.version->partitioning;
      throw Error(
          ErrorCode::kInvalid,
          fmt::format("'{}' is not a partition column of {}", value.column, table.name.ToString()),
          terms.empty()
              ? "It is not partitioned."
              : fmt::format("It is partitioned by {}. PARTITION can name only plain columns.",
                            skep::Join(terms, ", ")))
          .At(value.position);
    }
    // A partition's name has no time zone, so it would mean another instant than WHERE does.
    if (value.value && table.storage.columns[*index].type == TypeKind::kTimestampLocalTz) {
      throw Error(ErrorCode::kInvalid,
                  fmt::format("PARTITION cannot give a value for '{}', which has a time zone",
                              value.column),
                  "Insert it as an ordinary column, or use DELETE with WHERE.")
          .At(value.position);
    }
    if (!FindField(view.partition_columns, value.column)) {
      view.partition_columns.push_back(table.storage.columns[*index]);
    }
  }
  return view;
}

std::map<std::size_t, Value> StaticColumns(const Context& context, const Table& table,
                                           const ast::PartitionSpec& clause) {
  const Table view = PartitionedBy(table, clause);
  const std::vector<std::optional<std::string>> texts = ResolveSpec(context, view, clause);
  std::map<std::size_t, Value> values;
  for (std::size_t i = 0; i < texts.size(); ++i) {
    const Field& column = view.partition_columns[i];
    if (texts[i]) {
      const bool is_null = texts[i] == context.settings.Text("hive.exec.default.partition.name");
      values[FindField(table.storage.columns, column.name).value()] =
          is_null ? Value() : PartitionValue(*texts[i], column.type);
    }
  }
  return values;
}

Table WithoutColumns(Table table, const std::map<std::size_t, Value>& columns) {
  std::vector<Field>& fields = table.storage.columns;
  for (const auto& [index, value] : std::views::reverse(columns)) {
    std::erase_if(table.constraints, [&](const Constraint& constraint) {
      return std::ranges::count(constraint.columns, fields[index].name) > 0;
    });
    fields.erase(fields.begin() + static_cast<std::ptrdiff_t>(index));
  }
  return table;
}

Query AddStaticColumns(Analyzer& analyzer, Query query, const Table& table,
                       const std::map<std::size_t, Value>& columns) {
  std::vector<Computed> computed;
  for (const auto& [index, value] : columns) {
    const Field& field = table.storage.columns[index];
    query.columns.insert(
        query.columns.begin() + static_cast<std::ptrdiff_t>(index),
        analyzer.Materialize(MakeConstant(value, field.type), field.name, computed));
  }
  query.plan = AddProject(query.plan, std::move(computed));
  return query;
}

}  // namespace skep::plan
