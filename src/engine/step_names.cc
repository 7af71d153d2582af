#include "engine/step_names.h"

#include <algorithm>

#include <duckdb/planner/expression/list.hpp>
#include <duckdb/planner/expression_iterator.hpp>
#include <duckdb/planner/operator/logical_aggregate.hpp>
#include <duckdb/planner/operator/logical_any_join.hpp>
#include <duckdb/planner/operator/logical_column_data_get.hpp>
#include <duckdb/planner/operator/logical_comparison_join.hpp>
#include <duckdb/planner/operator/logical_distinct.hpp>
#include <duckdb/planner/operator/logical_limit.hpp>
#include <duckdb/planner/operator/logical_order.hpp>
#include <duckdb/planner/operator/logical_set_operation.hpp>
#include <duckdb/planner/operator/logical_top_n.hpp>
#include <fmt/format.h>

#include "base/strings.h"
#include "base/transformed.h"
#include "format/vectors.h"
#include "plan/explain.h"

namespace skep {
namespace {

using duckdb::ExpressionClass;
using duckdb::ExpressionType;
using plan::ExprPtr;

ExprPtr Named(std::string name, Type type = {}) {
  return plan::MakeColumn({{}, std::move(type), std::move(name)});
}

// Only to be printed.
ExprPtr Applied(std::string name, std::vector<ExprPtr> arguments, Type type = TypeKind::kBoolean,
                Form form = Form::kKernel) {
  auto function =
      std::make_shared<const BoundFunction>(BoundFunction{std::move(name), {}, type, form});
  return std::make_shared<plan::Expr>(std::move(function), std::move(type), std::move(arguments));
}

ExprPtr ConstantOf(const duckdb::Value& value, const Type* expected) {
  if (expected != nullptr && *expected != TypeKind::kVoid &&
      DuckDbType(*expected) == value.type()) {
    return plan::MakeConstant(FromDuckDbValue(value, *expected), *expected);
  }
  if (value.type().id() == duckdb::LogicalTypeId::BLOB && !value.IsNull()) {
    return plan::StringConstant(duckdb::StringValue::Get(value));
  }
  return Named(value.ToString());
}

std::pair<std::string, Form> OperatorOf(const duckdb::Expression& expression) {
  using enum ExpressionType;
  static const std::map<ExpressionType, std::pair<std::string, Form>> kOperators = {
      {CONJUNCTION_AND, {"and", Form::kAnd}},
      {CONJUNCTION_OR, {"or", Form::kOr}},
      {OPERATOR_NOT, {"not", Form::kNot}},
      {OPERATOR_IS_NULL, {"isnull", Form::kIsNull}},
      {OPERATOR_IS_NOT_NULL, {"isnotnull", Form::kIsNotNull}},
      {OPERATOR_COALESCE, {"coalesce", Form::kCoalesce}},
      {COMPARE_IN, {"in", Form::kIn}},
      {COMPARE_NOT_DISTINCT_FROM, {"<=>", Form::kKernel}},
      {CASE_EXPR, {"case", Form::kCase}},
  };
  if (const auto known = kOperators.find(expression.type); known != kOperators.end()) {
    return known->second;
  }
  const std::string symbol = duckdb::ExpressionTypeToOperator(expression.type);
  return {ToLower(symbol.empty() ? duckdb::ExpressionTypeToString(expression.type) : symbol),
          Form::kKernel};
}

std::string NameOfFunction(const duckdb::Expression& call) {
  if (call.GetExpressionClass() == ExpressionClass::BOUND_FUNCTION) {
    return call.Cast<duckdb::BoundFunctionExpression>().function.name;
  }
  const duckdb::AggregateFunction* aggregate =
      call.GetExpressionClass() == ExpressionClass::BOUND_AGGREGATE
          ? &call.Cast<duckdb::BoundAggregateExpression>().function
          : call.Cast<duckdb::BoundWindowExpression>().aggregate.get();
  const std::string name =
      aggregate != nullptr ? aggregate->name : ToLower(duckdb::ExpressionTypeToString(call.type));
  return name.starts_with("skep_") ? name.substr(5) : name;
}

}  // namespace

StepNames::StepNames(const LoweredQuery& lowered, const plan::Plan& plan) : lowered_(lowered) {
  LearnColumns(plan);
}

void StepNames::LearnColumns(const plan::Plan& root) {
  plan::ForEachNode(root, [&](const plan::Plan& plan) {
    for (const plan::Column& column : plan.output) {
      by_alias_.try_emplace(ColumnName(column.id), column);
    }
    if (const auto* reused = plan.As<plan::Reused>();
        reused != nullptr && lowered_.reused->contains(reused->source)) {
      by_reused_rows_.try_emplace(lowered_.reused->at(reused->source).get(), plan.output);
    }
    plan::ForEachSubquery(plan,
                          [&](const plan::Subquery& subquery) { LearnColumns(*subquery.plan); });
  });
}

ExprPtr StepNames::Translate(const duckdb::Expression& expression, const Type* expected,
                             const plan::Plan* scan) const {
  std::vector<const duckdb::Expression*> operands;
  duckdb::ExpressionIterator::EnumerateChildren(
      expression, [&](const duckdb::Expression& operand) { operands.push_back(&operand); });
  const auto each = [&](const Type* type) {
    return Transformed(operands,
                       [&](const auto* operand) { return Translate(*operand, type, scan); });
  };
  switch (expression.GetExpressionClass()) {
    case ExpressionClass::BOUND_CONSTANT:
      return ConstantOf(expression.Cast<duckdb::BoundConstantExpression>().value, expected);
    case ExpressionClass::BOUND_REF:
      return plan::MakeColumn(
          scan->output[expression.Cast<duckdb::BoundReferenceExpression>().index]);
    case ExpressionClass::BOUND_COLUMN_REF: {
      const auto [table, column] = expression.Cast<duckdb::BoundColumnRefExpression>().binding;
      const auto known = by_binding_.find({table, column});
      const auto aliased = by_alias_.find(expression.GetAlias());
      return known != by_binding_.end()   ? known->second
             : aliased != by_alias_.end() ? plan::MakeColumn(aliased->second)
                                          : Named("(subquery)");
    }
    case ExpressionClass::BOUND_CAST:
      return Translate(*operands[0], expected, scan);
    case ExpressionClass::BOUND_WINDOW:
      operands.resize(expression.Cast<duckdb::BoundWindowExpression>().children.size());
      std::ranges::transform(expression.Cast<duckdb::BoundWindowExpression>().children,
                             operands.begin(), [](const auto& child) { return child.get(); });
      [[fallthrough]];
    case ExpressionClass::BOUND_AGGREGATE:
    case ExpressionClass::BOUND_FUNCTION:
      break;
    default: {
      // The constants of a comparison have the type of its other operand.
      const auto typed = std::ranges::find_if_not(operands, &duckdb::Expression::IsFoldable);
      const bool compares =
          expression.return_type.id() == duckdb::LogicalTypeId::BOOLEAN && typed != operands.end();
      const Type type = compares ? Translate(**typed, nullptr, scan)->type : Type();
      auto [name, form] = OperatorOf(expression);
      return Applied(std::move(name), each(compares ? &type : expected),
                     compares ? TypeKind::kBoolean : Type(), form);
    }
  }
  const std::string name = NameOfFunction(expression);
  if (name == "count_star") {
    return Named("count(*)", TypeKind::kBigInt);
  }
  if (name != kCallFunction) {
    std::vector<ExprPtr> arguments = each(nullptr);
    if (expression.GetExpressionClass() == ExpressionClass::BOUND_AGGREGATE &&
        expression.Cast<duckdb::BoundAggregateExpression>().IsDistinct()) {
      arguments[0] = Named("DISTINCT " + plan::Describe(*arguments[0]));
    }
    return name == kFlattenFunction ? arguments[0] : Applied(name, std::move(arguments), Type());
  }
  const duckdb::Value& number = operands[0]->Cast<duckdb::BoundConstantExpression>().value;
  const BoundFunction& function = lowered_.functions.at(number.GetValue<std::uint64_t>());
  std::vector<ExprPtr> arguments;
  for (std::size_t i = 1; i < operands.size(); ++i) {
    arguments.push_back(Translate(*operands[i], &function.parameters.at(i - 1), scan));
  }
  // The kernel that makes an aggregate's result of its parts has a type after its name.
  const std::string shown = function.name.substr(0, function.name.find(' '));
  const bool adds_nothing =
      function.form == Form::kIdentity || (shown == "sum" && arguments.size() == 1);
  return adds_nothing ? Named(plan::Describe(*arguments[0]), function.result)
                      : Applied(shown, std::move(arguments), function.result);
}

std::string StepNames::Text(const duckdb::Expression& expression) const {
  return plan::Describe(*Translate(expression));
}

std::string StepNames::List(const Expressions& expressions, std::string_view separator) const {
  return Join(Transformed(expressions, [&](const auto& one) { return Text(*one); }), separator);
}

std::string StepNames::Keys(const duckdb::vector<duckdb::BoundOrderByNode>& keys) const {
  const auto text = [&](const duckdb::BoundOrderByNode& key) {
    return Text(*key.expression) + (key.type == duckdb::OrderType::DESCENDING ? " DESC" : "");
  };
  return Join(Transformed(keys, text), ", ");
}

std::string StepNames::Window(const duckdb::Expression& window) const {
  const auto& call = window.Cast<duckdb::BoundWindowExpression>();
  return Text(call) + (call.partitions.empty() ? "" : " by " + List(call.partitions)) +
         (call.orders.empty() ? "" : " ordered by " + Keys(call.orders));
}

// By their text alone, or else what is built on them could double in size at each step.
void StepNames::Name(duckdb::idx_t table, const Expressions& expressions) {
  constexpr std::size_t kLongestName = 80;
  for (std::size_t i = 0; i < expressions.size(); ++i) {
    const ExprPtr value = Translate(*expressions[i]);
    const auto known = by_alias_.find(expressions[i]->GetAlias());
    const std::string text = plan::Describe(*value);
    const bool has_name = known != by_alias_.end() && !known->second.name.empty() &&
                          !known->second.name.starts_with("_c");
    by_binding_[{table, i}] =
        has_name ? plan::MakeColumn(known->second)
                 : Named(text.size() > kLongestName ? "..." : text,
                         known != by_alias_.end() ? known->second.type : value->type);
  }
}

plan::ExplainedStep StepNames::DescribeLeaf(duckdb::LogicalOperator& op) {
  using enum duckdb::LogicalOperatorType;
  if (op.type == LOGICAL_CHUNK_GET) {
    const auto& rows = op.Cast<duckdb::LogicalColumnDataGet>();
    for (duckdb::idx_t i = 0; const plan::Column& column : by_reused_rows_[rows.collection.get()]) {
      by_binding_[{rows.table_index, i++}] = plan::MakeColumn(column);
    }
  }
  if (op.type != LOGICAL_GET) {
    return {op.type == LOGICAL_DELIM_GET      ? "Distinct values of the outer query"
            : op.type == LOGICAL_EMPTY_RESULT ? "No rows"
                                              : "Values"};
  }
  const auto& get = op.Cast<duckdb::LogicalGet>();
  const ScanRun* run = ScanRun::Of(op);
  const plan::Plan& plan =
      run != nullptr ? run->job.plan : get.bind_data->Cast<JobData<JoinJob>>().job.plan;
  for (std::size_t i = 0; i < get.GetColumnIds().size(); ++i) {
    if (const std::size_t column = get.GetColumnIds()[i].GetPrimaryIndex();
        column < plan.output.size()) {
      by_binding_[{get.table_index, i}] = plan::MakeColumn(plan.output[column]);
    }
  }
  return run != nullptr ? DescribeScan(*run)
                        : plan::ExplainedStep{.origin = std::make_shared<plan::Plan>(plan)};
}

plan::ExplainedStep StepNames::DescribeScan(const ScanRun& run) const {
  const plan::Plan& plan = run.job.plan;
  plan::ExplainedStep step{.origin = std::make_shared<plan::Plan>(plan)};
  const auto conditions = Transformed(run.conditions.required, [&](const auto& condition) {
    return Translate(*condition, nullptr, &plan);
  });
  if (!conditions.empty()) {
    step.notes.emplace_back(
        "filter",
        plan::Describe(conditions.size() == 1
                           ? *conditions[0]
                           : *Applied("and", conditions, TypeKind::kBoolean, Form::kAnd)));
  }
  const auto keys = Transformed(run.conditions.keys, [&](const ScanConditions::Keys& one) {
    return fmt::format("{} ({})", plan.output[one.column].name,
                       Counted(static_cast<std::int64_t>(one.set->distinct()), "value"));
  });
  if (!keys.empty()) {
    step.notes.emplace_back("keys", Join(keys, ", "));
  }
  step.measures = {.seconds = run.seconds_read_early};
  for (const auto& source : run.key_sources) {
    plan::Measures& measures = step.inputs.emplace_back(DescribeScan(*source)).measures.value();
    measures.rows = measures.estimated_rows =
        static_cast<std::int64_t>(source->expected_rows.value());
  }
  return step;
}

// Leaves out what only makes an aggregate's result of its parts.
std::string StepNames::DescribeProjection(duckdb::LogicalOperator& op) {
  const duckdb::idx_t table = op.GetTableIndex()[0];
  Name(table, op.expressions);
  std::vector<std::string> computed;
  for (std::size_t i = 0; i < op.expressions.size(); ++i) {
    bool uses_parts = false;
    ForEachBinding(*op.expressions[i], [&](duckdb::ColumnBinding binding) {
      uses_parts = uses_parts || tables_of_parts_.contains(binding.table_index);
    });
    if (const ExprPtr value = Translate(*op.expressions[i]);
        value->function() != nullptr && !uses_parts) {
      const std::string text = plan::Describe(*value);
      const std::string name = plan::Describe(*by_binding_[{table, i}]);
      computed.push_back(name == text || name == "..." ? text
                                                       : fmt::format("{} AS {}", text, name));
    }
  }
  return computed.empty() ? "" : "Compute " + Join(computed, ", ");
}

std::string StepNames::DescribeJoin(duckdb::LogicalOperator& op) {
  using enum duckdb::JoinType;
  static const std::map<duckdb::JoinType, std::string_view> kKinds = {
      {INNER, "Inner"},          {LEFT, "Left"},       {RIGHT, "Right"},
      {OUTER, "Full"},           {SEMI, "Semi"},       {ANTI, "Anti"},
      {MARK, "Subquery"},        {SINGLE, "Subquery"}, {RIGHT_SEMI, "Right semi"},
      {RIGHT_ANTI, "Right anti"}};
  std::vector<std::string> terms;
  if (op.type == duckdb::LogicalOperatorType::LOGICAL_ANY_JOIN) {
    terms.push_back(Text(*op.Cast<duckdb::LogicalAnyJoin>().condition));
  } else {
    for (const duckdb::JoinCondition& condition :
         op.Cast<duckdb::LogicalComparisonJoin>().conditions) {
      terms.push_back(Text(duckdb::BoundComparisonExpression(
          condition.comparison, condition.left->Copy(), condition.right->Copy())));
    }
  }
  return fmt::format("{} join on {}", kKinds.at(op.Cast<duckdb::LogicalJoin>().join_type),
                     Join(terms, " AND "));
}

std::string StepNames::Title(duckdb::LogicalOperator& op) {
  using enum duckdb::LogicalOperatorType;
  switch (op.type) {
    case LOGICAL_PROJECTION:
      return DescribeProjection(op);
    case LOGICAL_FILTER:
      return "Filter " + List(op.expressions, " AND ");
    case LOGICAL_AGGREGATE_AND_GROUP_BY: {
      const auto& aggregate = op.Cast<duckdb::LogicalAggregate>();
      Name(aggregate.group_index, aggregate.groups);
      Name(aggregate.aggregate_index, op.expressions);
      tables_of_parts_.insert(aggregate.aggregate_index);
      const std::string keys = List(aggregate.groups);
      return op.expressions.empty()
                 ? "Distinct " + keys
                 : "Aggregate " + List(op.expressions) + (keys.empty() ? "" : " by " + keys);
    }
    case LOGICAL_DISTINCT:
      return "Distinct " + List(op.Cast<duckdb::LogicalDistinct>().distinct_targets);
    case LOGICAL_WINDOW:
      Name(op.GetTableIndex()[0], op.expressions);
      tables_of_parts_.insert(op.GetTableIndex()[0]);
      return "Window " +
             Join(Transformed(op.expressions, [&](const auto& one) { return Window(*one); }), ", ");
    case LOGICAL_UNNEST:
      tables_of_parts_.insert(op.GetTableIndex()[0]);
      return "Expand " + Text(*op.expressions[0]->Cast<duckdb::BoundUnnestExpression>().child);
    case LOGICAL_COMPARISON_JOIN:
    case LOGICAL_DELIM_JOIN:
    case LOGICAL_ANY_JOIN:
      return DescribeJoin(op);
    case LOGICAL_CROSS_PRODUCT:
      return "Inner join";
    case LOGICAL_UNION:
    case LOGICAL_INTERSECT:
    case LOGICAL_EXCEPT:
      for (duckdb::idx_t i = 0; const auto& [table, column] : op.children[0]->GetColumnBindings()) {
        by_binding_[{op.GetTableIndex()[0], i++}] =
            Translate(duckdb::BoundColumnRefExpression({}, {table, column}));
      }
      return fmt::format("{} {}",
                         op.type == LOGICAL_UNION    ? "Union"
                         : op.type == LOGICAL_EXCEPT ? "Except"
                                                     : "Intersect",
                         op.Cast<duckdb::LogicalSetOperation>().setop_all ? "all" : "distinct");
    case LOGICAL_ORDER_BY:
      return "Sort by " + Keys(op.Cast<duckdb::LogicalOrder>().orders);
    case LOGICAL_TOP_N: {
      const auto& top = op.Cast<duckdb::LogicalTopN>();
      return fmt::format("First {} by {}", top.limit + top.offset, Keys(top.orders));
    }
    case LOGICAL_LIMIT:
      return fmt::format("Limit {}", op.Cast<duckdb::LogicalLimit>().limit_val.GetConstantValue());
    default:
      return op.GetName();
  }
}

std::optional<plan::ExplainedStep> StepNames::Describe(duckdb::LogicalOperator& op) {
  if (op.children.empty()) {
    return DescribeLeaf(op);
  }
  std::string title = Title(op);
  return title.empty() ? std::nullopt : std::optional(plan::ExplainedStep{std::move(title)});
}

}  // namespace skep
