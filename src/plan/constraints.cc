#include "plan/constraints.h"

#include <fmt/format.h>

#include "base/transformed.h"
#include "hiveql/parser.h"
#include "plan/binder.h"
#include "types/value_text.h"

namespace skep::plan {
namespace {

Error BrokenConstraint(const std::string& table, const Constraint& constraint,
                       const std::string& cause) {
  return {ErrorCode::kInvalid,
          fmt::format("a row for {} breaks the constraint {}: {}", table, constraint.name, cause),
          "Nothing was written."};
}

// Each returns the condition under which a row breaks it, and the failure that follows.
std::pair<ExprPtr, ExprPtr> BreachOfNotNull(Analyzer& analyzer, const Table& table,
                                            const Constraint& constraint,
                                            std::span<const Column> row) {
  const std::string& name = constraint.columns[0];
  const ExprPtr value = MakeColumn(row[FindField(table.storage.columns, name).value()]);
  const auto describe = [where = table.name.ToString(), constraint](const std::vector<Value>&) {
    return BrokenConstraint(where, constraint,
                            fmt::format("column '{}' is NOT NULL", constraint.columns[0]));
  };
  return {CallFunction("isnull", {value}, analyzer.context().functions),
          MakeFailure(row[0].type, {value}, describe)};
}

// A condition that is NULL passes.
std::pair<ExprPtr, ExprPtr> BreachOfCheck(Analyzer& analyzer, const Table& table,
                                          const Constraint& constraint,
                                          std::span<const Column> row) {
  const ExprPtr condition =
      BindCheck(analyzer, table, *ParseExpression(constraint.expression), row);
  const ColumnSet used = UsedColumns({condition});
  std::vector<Field> shown;
  std::vector<ExprPtr> arguments;
  for (std::size_t i = 0; i < table.storage.columns.size(); ++i) {
    if (used.contains(row[i].id)) {
      shown.push_back(table.storage.columns[i]);
      arguments.push_back(MakeColumn(row[i]));
    }
  }
  const auto describe = [where = table.name.ToString(), constraint, shown,
                         zone =
                             analyzer.context().functions.zone](const std::vector<Value>& values) {
    std::string cause = constraint.expression + " is false";
    for (std::size_t i = 0; i < shown.size(); ++i) {
      cause += fmt::format("{} {} = {}", i == 0 ? " for" : ",", shown[i].name,
                           DisplayText(values[i], shown[i].type, zone));
    }
    return BrokenConstraint(where, constraint, cause);
  };
  return {CallFunction("not", {condition}, analyzer.context().functions),
          MakeFailure(row[0].type, std::move(arguments), describe)};
}

}  // namespace

ast::ExpressionPtr DefaultOf(Analyzer& analyzer, const Table& table, const std::string& column) {
  for (const Constraint& constraint : table.constraints) {
    if (constraint.kind == Constraint::Kind::kDefault && constraint.enabled &&
        constraint.columns[0] == column) {
      ast::ExpressionPtr value = ParseExpression(constraint.expression);
      const std::vector<Binding> none;
      const Scope scope{none};
      analyzer.InStoredText(table, [&] { Binder(analyzer, scope, "DEFAULT").Bind(*value); });
      return value;
    }
  }
  return std::make_shared<const ast::Expression>(ast::Literal{});
}

ExprPtr DefaultValue(Analyzer& analyzer, const Table& table, const Field& column) {
  const std::vector<Binding> none;
  const Scope scope{none};
  const Binder binder(analyzer, scope, "DEFAULT");
  return binder.Cast(binder.Bind(*DefaultOf(analyzer, table, column.name)), column.type);
}

ExprPtr BindCheck(Analyzer& analyzer, const Table& table, const ast::Expression& check,
                  std::span<const Column> row) {
  std::vector<Binding> bindings;
  bindings.reserve(table.storage.columns.size());
  for (const Field& column : table.storage.columns) {
    bindings.push_back({"", column.name, row[bindings.size()]});
  }
  const auto refuse_subqueries = [](const ast::Expression& part) -> ExprPtr {
    if (part.As<ast::Subquery>() != nullptr) {
      throw Error(ErrorCode::kUnsupportedSubquery, "a CHECK constraint cannot have a subquery");
    }
    return nullptr;
  };
  const Scope scope{bindings};
  const ExprPtr condition = analyzer.InStoredText(
      table, [&] { return Binder(analyzer, scope, "CHECK", refuse_subqueries).Bind(check); });
  if (condition->type != TypeKind::kBoolean && condition->type != TypeKind::kVoid) {
    throw Error(ErrorCode::kArgumentType, "a CHECK constraint must be true or false, and this is " +
                                              condition->type.ToString());
  }
  return Coerce(condition, TypeKind::kBoolean, analyzer.context().functions);
}

Query EnforceConstraints(Analyzer& analyzer, const Table& table, Query rows, std::size_t first,
                         const ExprPtr& exempt) {
  const std::span<const Column> row = std::span(rows.columns).subspan(first);
  std::vector<ExprPtr> branches;
  for (const Constraint& constraint : table.constraints) {
    const bool is_check = constraint.kind == Constraint::Kind::kCheck;
    const bool is_not_null = constraint.kind == Constraint::Kind::kNotNull &&
                             analyzer.context().settings.Flag("hive.constraint.notnull.enforce");
    if (constraint.enabled && (is_check || is_not_null)) {
      const auto [breach, failure] = is_check ? BreachOfCheck(analyzer, table, constraint, row)
                                              : BreachOfNotNull(analyzer, table, constraint, row);
      branches.insert(branches.end(), {breach, failure});
    }
  }
  if (branches.empty()) {
    return rows;
  }
  // The first column carries the checks, since every write reads it.
  const ExprPtr value = MakeColumn(row[0]);
  if (exempt) {
    branches.insert(branches.begin(), {exempt, value});
  }
  branches.push_back(value);
  std::vector<Computed> computed;
  rows.columns[first] =
      analyzer.Materialize(CallFunction("when", std::move(branches), analyzer.context().functions),
                           row[0].name, computed);
  rows.plan = AddProject(rows.plan, std::move(computed));
  return rows;
}

ExprPtr MakeFailure(const Type& result, std::vector<ExprPtr> arguments,
                    std::function<Error(const std::vector<Value>&)> describe) {
  BoundFunction failure{.name = "fail", .result = result, .deterministic = false};
  failure.parameters = Transformed(arguments, &Expr::type);
  failure.kernel = [error_for = std::move(describe)](std::span<const ColumnView> columns,
                                                     std::size_t /*rows*/, ColumnWriter& /*out*/) {
    throw error_for(Transformed(columns, [](const ColumnView& one) { return one.GetValue(0); }));
  };
  return MakeCall(std::move(failure), std::move(arguments));
}

}  // namespace skep::plan
