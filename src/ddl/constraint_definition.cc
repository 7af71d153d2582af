#include "ddl/constraint_definition.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "base/overloaded.h"
#include "base/strings.h"
#include "base/transformed.h"
#include "hiveql/parser.h"
#include "hiveql/print.h"
#include "plan/binder.h"
#include "plan/constraints.h"
#include "plan/insert.h"

namespace skep {
namespace {

using ConstraintKind = Constraint::Kind;

// Hive's metastore has no room for more.
constexpr std::size_t kLongestConstraintText = 255;

bool IsKey(const Constraint& constraint) {
  return constraint.kind <= ConstraintKind::kForeignKey;
}

std::string FreeConstraintName(const Table& table, ConstraintKind kind) {
  constexpr std::array kPrefixes = {"pk", "uk", "fk", "nn", "dc", "ch"};
  for (int number = 1;; ++number) {
    std::string name = fmt::format("{}_{:.200}_{}", kPrefixes.at(static_cast<std::size_t>(kind)),
                                   table.name.table, number);
    if (std::ranges::count(table.constraints, name, &Constraint::name) == 0) {
      return name;
    }
  }
}

std::vector<Type> ConstrainedTypes(const Table& table, const std::vector<std::string>& names) {
  const std::vector<Field> columns = table.AllColumns();
  std::vector<Type> types;
  for (const std::string& name : names) {
    const std::optional<std::size_t> index = FindField(columns, name);
    if (!index) {
      throw Error(ErrorCode::kColumnNotFound,
                  fmt::format("{} has no column '{}'", table.name.ToString(), name),
                  SuggestName(name, FieldNames(columns)));
    }
    if (std::ranges::count(names, name) > 1) {
      throw Error(ErrorCode::kDuplicateColumn, fmt::format("column '{}' is listed twice", name));
    }
    types.push_back(columns[*index].type);
  }
  return types;
}

void CheckForeignKey(Statement& statement, const Table& table, const Constraint& key) {
  const Table parent = key.parent == table.name ? table : statement.catalog().GetTable(key.parent);
  const auto is_referred_to = [&](const Constraint& other) {
    return (other.kind == ConstraintKind::kPrimaryKey || other.kind == ConstraintKind::kUnique) &&
           std::ranges::is_permutation(other.columns, key.parent_columns);
  };
  if (ConstrainedTypes(table, key.columns) != ConstrainedTypes(parent, key.parent_columns)) {
    throw Error(ErrorCode::kColumnMismatch,
                "a foreign key and the columns that it refers to must have the same types");
  }
  if (std::ranges::none_of(parent.constraints, is_referred_to)) {
    throw Error(ErrorCode::kInvalid,
                fmt::format("({}) is not a primary or unique key of {}",
                            Join(key.parent_columns, ", "), key.parent.ToString()));
  }
  if (key.parent == table.name && key.columns == key.parent_columns) {
    throw Error(ErrorCode::kInvalid, "a foreign key cannot refer to its own columns");
  }
}

void CheckDefaultValue(plan::Analyzer& analyzer, const Field& column,
                       const ast::Expression& expression) {
  const auto refuse_names = [](const ast::Expression& part) -> plan::ExprPtr {
    if (part.As<ast::Subquery>() != nullptr || part.As<ast::Name>() != nullptr) {
      throw Error(ErrorCode::kInvalid, "a DEFAULT value cannot use a column or a subquery");
    }
    return nullptr;
  };
  const std::vector<plan::Binding> none;
  const plan::Scope scope{none};
  const plan::Binder binder(analyzer, scope, "DEFAULT", refuse_names);
  const plan::ExprPtr given = binder.Bind(expression);
  const plan::ExprPtr stored = plan::CastForColumn(analyzer.context(), given, column);
  if (given->type == column.type || given->constant() == nullptr || given->constant()->is_null()) {
    return;
  }
  const plan::ExprPtr cast_back = binder.Cast(stored, given->type);
  const Value* back = cast_back->constant();
  if (back != nullptr && *back != *given->constant()) {
    throw Error(ErrorCode::kArgumentType,
                fmt::format("the DEFAULT {} does not fit column '{}', which is {}",
                            ToSql(expression), column.name, column.type.ToString()),
                "Write a CAST, if that is what you mean.");
  }
}

// `expression` is that of a DEFAULT or a CHECK.
void CheckAgainstColumns(Statement& statement, const Table& table, const Constraint& constraint,
                         const ast::ExpressionPtr& expression) {
  ConstrainedTypes(table, constraint.columns);
  if (IsKey(constraint)) {
    return;
  }
  const std::string name = constraint.columns.empty() ? "" : constraint.columns[0];
  if (FindField(table.partition_columns, name) && (constraint.enabled || expression)) {
    throw Error(
        ErrorCode::kInvalid,
        fmt::format("partition column '{}' cannot have a NOT NULL, DEFAULT or CHECK constraint",
                    name));
  }
  plan::Analyzer analyzer(statement.planning);
  const std::vector<Field>& columns = table.storage.columns;
  if (constraint.kind == ConstraintKind::kDefault) {
    analyzer.InStoredText(table, [&] {
      CheckDefaultValue(analyzer, columns[FindField(columns, name).value()], *expression);
    });
  } else if (constraint.kind == ConstraintKind::kCheck) {
    std::vector<plan::Column> row = Transformed(
        columns, [&](const Field& column) { return analyzer.NewColumn(column.type, column.name); });
    plan::BindCheck(analyzer, table, *expression, row);
  }
}

void CheckAgainstConstraints(const Table& table, const Constraint& constraint) {
  for (const Constraint& other : table.constraints) {
    if (other.name == constraint.name) {
      throw Error(ErrorCode::kInvalid, fmt::format("{} already has a constraint called {}",
                                                   table.name.ToString(), other.name));
    }
    const bool is_primary = constraint.kind == ConstraintKind::kPrimaryKey;
    const bool same_default =
        constraint.kind == ConstraintKind::kDefault && other.columns == constraint.columns;
    if (other.kind == constraint.kind && (is_primary || same_default)) {
      throw Error(ErrorCode::kInvalid,
                  is_primary ? table.name.ToString() + " already has a primary key"
                             : fmt::format("column '{}' already has a DEFAULT", other.columns[0]),
                  fmt::format("It is the constraint {}.", other.name));
    }
  }
}

void AddConstraint(Statement& statement, Table& table, const ast::Constraint& given) {
  Constraint constraint{.kind = static_cast<ConstraintKind>(given.kind),
                        .name = given.name,
                        .columns = given.columns,
                        .expression = given.expression_text,
                        .parent_columns = given.parent_columns,
                        .enabled = given.enabled,
                        .rely = given.rely};
  if (given.validate || (IsKey(constraint) && given.enabled)) {
    throw Error(ErrorCode::kUnsupported,
                given.validate ? "a constraint cannot be validated, in Hive or in Skep"
                               : "a key cannot be enforced, in Hive or in Skep",
                given.validate ? "Write NOVALIDATE." : "Add DISABLE NOVALIDATE to declare it.");
  }
  if (std::max(given.name.size(), given.expression_text.size()) > kLongestConstraintText) {
    throw Error(ErrorCode::kLimitExceeded,
                fmt::format("a constraint's name and expression can each have {} characters",
                            kLongestConstraintText));
  }
  if (constraint.name.empty()) {
    constraint.name = FreeConstraintName(table, constraint.kind);
  }
  CheckAgainstConstraints(table, constraint);
  CheckAgainstColumns(statement, table, constraint, given.expression);
  if (constraint.kind == ConstraintKind::kForeignKey) {
    constraint.parent = statement.planning.Qualify(given.parent);
    CheckForeignKey(statement, table, constraint);
  }
  table.constraints.push_back(std::move(constraint));
}

ast::ExpressionPtr WithColumnRenamed(const ast::ExpressionPtr& expression, const std::string& from,
                                     const std::string& to) {
  ast::Expression copy = *expression;
  const auto rename = [&](ast::ExpressionPtr& part) { part = WithColumnRenamed(part, from, to); };
  std::visit(Overloaded{
                 [&](ast::Name& name) { name.name = name.name == from ? to : name.name; },
                 [&](ast::Dot& dot) { rename(dot.base); },
                 [&](ast::Cast& cast) { rename(cast.operand); },
                 [&](ast::Call& call) { std::ranges::for_each(call.arguments, rename); },
                 [](auto& /*other*/) {},
             },
             copy.node);
  return std::make_shared<const ast::Expression>(std::move(copy));
}

}  // namespace

void AddConstraints(Statement& statement, Table& table, std::span<const ast::Constraint> given) {
  // A foreign key may refer to a key that is declared after it.
  for (const bool foreign_keys : {false, true}) {
    for (const ast::Constraint& one : given) {
      if ((one.kind == ast::Constraint::Kind::kForeignKey) == foreign_keys) {
        plan::At(one.position, [&] { AddConstraint(statement, table, one); });
      }
    }
  }
}

void DropConstraint(Table& table, const std::string& name) {
  const auto names = Transformed(table.constraints, &Constraint::name);
  if (std::erase_if(table.constraints, [&](const Constraint& one) { return one.name == name; }) ==
      0) {
    throw Error(ErrorCode::kInvalid,
                fmt::format("{} has no constraint called {}", table.name.ToString(), name),
                names.empty() ? "" : fmt::format("It has {}.", Join(names, ", ")));
  }
}

void RenameInConstraints(Table& table, const std::string& from, const std::string& to) {
  for (Constraint& constraint : table.constraints) {
    std::ranges::replace(constraint.columns, from, to);
    if (constraint.parent == table.name) {
      std::ranges::replace(constraint.parent_columns, from, to);
    }
    if (constraint.kind == ConstraintKind::kCheck) {
      const ast::ExpressionPtr check = ParseExpression(constraint.expression);
      if (std::string renamed = ToSql(*WithColumnRenamed(check, from, to));
          renamed != ToSql(*check)) {
        constraint.expression = std::move(renamed);
      }
    }
  }
}

void FitConstraints(Statement& statement, Table& table) {
  const std::vector<Field> columns = table.AllColumns();
  std::erase_if(table.constraints, [&](const Constraint& constraint) {
    const bool gone = std::ranges::any_of(
        constraint.columns, [&](const std::string& name) { return !FindField(columns, name); });
    if (gone) {
      statement.Inform(fmt::format("The constraint {} goes with its column.", constraint.name));
    }
    return gone;
  });
  for (const Constraint& constraint : table.constraints) {
    try {
      CheckAgainstColumns(
          statement, table, constraint,
          constraint.expression.empty() ? nullptr : ParseExpression(constraint.expression));
    } catch (const Error& error) {
      // Its own position would be one in the constraint's text.
      throw Error(error.code(),
                  fmt::format("the constraint {} would break: {}", constraint.name, error.what()),
                  "Drop the constraint first.");
    }
  }
}

bool RestrictsRows(const Table& table) {
  return std::ranges::any_of(table.constraints, [](const Constraint& constraint) {
    return constraint.enabled && constraint.kind != ConstraintKind::kDefault;
  });
}

void CheckMayBeExternal(const Table& table) {
  for (const Constraint& constraint : table.constraints) {
    if (constraint.enabled || !constraint.expression.empty()) {
      throw Error(ErrorCode::kInvalid,
                  fmt::format("{} cannot be external and have the constraint {}",
                              table.name.ToString(), constraint.name),
                  "An external table can declare only keys and NOT NULL, with DISABLE.");
    }
  }
}

}  // namespace skep
