// Finds the fields of scanned structs that a query never looks at.

#include <algorithm>
#include <map>

#include "base/transformed.h"
#include "plan/rewrites.h"

namespace skep::plan {
namespace {

struct UsedFields {
  bool is_whole = false;
  std::map<std::string, UsedFields> fields;  // Of a struct, or of the structs in an array.
};

Type WithoutUnused(const Type& type, const UsedFields& used) {
  if (used.is_whole) {
    return type;
  }
  if (type.kind() == TypeKind::kArray) {
    return Type::Array(WithoutUnused(type.element(), used));
  }
  std::vector<Field> fields = type.children();
  for (Field& field : fields) {
    const auto found = used.fields.find(field.name);
    field.type =
        found != used.fields.end() ? WithoutUnused(field.type, found->second) : TypeKind::kVoid;
  }
  return Type::Struct(std::move(fields));
}

class FieldPruner {
 public:
  explicit FieldPruner(const Query& query) {
    UseWhole(query.columns);
    FindUses(*query.plan);
  }

  PlanPtr Prune(const PlanPtr& plan) const {
    Node node = plan->node;
    if (auto* scan = std::get_if<Scan>(&node)) {
      for (const Column& column : plan->output) {
        if (const auto used = uses_.find(column.id);
            used != uses_.end() && !used->second.is_whole) {
          scan->used_fields[scan->IndexOf(column.id)] = WithoutUnused(column.type, used->second);
        }
      }
    }
    RewriteSubqueries(node, [&](const Subquery& subquery) { return Prune(subquery.plan); });
    return MakePlan(std::move(node),
                    Transformed(plan->inputs, [&](const PlanPtr& input) { return Prune(input); }),
                    plan->output);
  }

  bool FoundAny() const {
    return std::ranges::any_of(uses_, [](const auto& use) { return !use.second.is_whole; });
  }

 private:
  void UseWhole(const std::vector<Column>& columns) {
    for (const Column& column : columns) {
      uses_[column.id].is_whole = true;
    }
  }

  void FindUses(const Plan& root) {
    ForEachNode(root, [&](const Plan& plan) {
      ForEachExpression(plan, [&](const ExprPtr& expression) { UseWhole(*expression); });
      if (const auto* aggregate = plan.As<Aggregate>()) {
        UseWhole(aggregate->keys);
      } else if (const auto* script = plan.As<Script>()) {
        UseWhole(script->columns);
      } else if (const auto* operation = plan.As<SetOperation>()) {
        std::ranges::for_each(operation->columns, [&](const auto& columns) { UseWhole(columns); });
      } else if (plan.As<Reused>() != nullptr) {
        UseWhole(plan.output);
      }
    });
  }

  void UseWhole(const Expr& expression) {
    if (UsedFields* part = PartOfColumn(expression)) {
      part->is_whole = true;
    }
  }

  // Null unless it is a column, or a field of such a part. Then it notes what its operands use.
  UsedFields* PartOfColumn(const Expr& expression) {
    if (const Column* column = expression.column()) {
      return &uses_[column->id];
    }
    if (const BoundFunction* function = expression.function();
        function != nullptr && function->name.starts_with('.')) {
      UsedFields* whole = PartOfColumn(*expression.children[0]);
      return whole != nullptr ? &whole->fields[function->name.substr(1)] : nullptr;
    }
    if (const Subquery* subquery = expression.subquery()) {
      uses_[subquery->column.id].is_whole = true;
      FindUses(*subquery->plan);
    }
    for (const ExprPtr& child : expression.children) {
      UseWhole(*child);
    }
    return nullptr;
  }

  std::map<ColumnId, UsedFields> uses_;
};

}  // namespace

PlanPtr PruneFields(const Query& query) {
  const FieldPruner pruner(query);
  return pruner.FoundAny() ? pruner.Prune(query.plan) : query.plan;
}

}  // namespace skep::plan
