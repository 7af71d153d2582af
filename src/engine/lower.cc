// A typed plan as DuckDB's statement objects. No SQL text is made, and since all operands already
// have the same physical types, DuckDB's binder has no cast to choose.

#include <map>

#include <duckdb/common/types/column/column_data_collection.hpp>
#include <duckdb/parser/expression/case_expression.hpp>
#include <duckdb/parser/expression/cast_expression.hpp>
#include <duckdb/parser/expression/columnref_expression.hpp>
#include <duckdb/parser/expression/comparison_expression.hpp>
#include <duckdb/parser/expression/conjunction_expression.hpp>
#include <duckdb/parser/expression/constant_expression.hpp>
#include <duckdb/parser/expression/function_expression.hpp>
#include <duckdb/parser/expression/operator_expression.hpp>
#include <duckdb/parser/expression/subquery_expression.hpp>
#include <duckdb/parser/expression/window_expression.hpp>
#include <duckdb/parser/query_node/select_node.hpp>
#include <duckdb/parser/query_node/set_operation_node.hpp>
#include <duckdb/parser/tableref/column_data_ref.hpp>
#include <duckdb/parser/tableref/emptytableref.hpp>
#include <duckdb/parser/tableref/joinref.hpp>
#include <duckdb/parser/tableref/subqueryref.hpp>
#include <duckdb/parser/tableref/table_function_ref.hpp>

#include "base/datetime.h"
#include "base/decimal.h"
#include "base/overloaded.h"
#include "base/value_text.h"
#include "engine/program.h"
#include "format/vectors.h"
#include "functions/nested_keys.h"

namespace skep {
namespace {

using duckdb::ExpressionType;
using duckdb::make_uniq;
using plan::Column;
using plan::ExprPtr;
using plan::Plan;
using Expression = duckdb::unique_ptr<duckdb::ParsedExpression>;
using Expressions = duckdb::vector<Expression>;
using Select = duckdb::unique_ptr<duckdb::SelectNode>;
using From = duckdb::unique_ptr<duckdb::TableRef>;

Expression Constant(duckdb::Value value) {
  return make_uniq<duckdb::ConstantExpression>(std::move(value));
}

Expression Number(std::size_t number) {
  return Constant(duckdb::Value::BIGINT(static_cast<std::int64_t>(number)));
}

Expression Reference(const Column& column) {
  return make_uniq<duckdb::ColumnRefExpression>(ColumnName(column.id));
}

Expression CastTo(const Type& type, Expression value) {
  return make_uniq<duckdb::CastExpression>(DuckDbType(type), std::move(value));
}

template <class... Arguments>
Expression Call(const std::string& name, Arguments... arguments) {
  Expressions list;
  (list.push_back(std::move(arguments)), ...);
  return make_uniq<duckdb::FunctionExpression>(name, std::move(list));
}

duckdb::unique_ptr<duckdb::SelectStatement> Statement(duckdb::unique_ptr<duckdb::QueryNode> node) {
  auto statement = make_uniq<duckdb::SelectStatement>();
  statement->node = std::move(node);
  return statement;
}

ExpressionType OperatorOf(Form form) {
  static const std::map<Form, ExpressionType> kOperators = {
      {Form::kCoalesce, ExpressionType::OPERATOR_COALESCE},
      {Form::kIsNotNull, ExpressionType::OPERATOR_IS_NOT_NULL},
      {Form::kNot, ExpressionType::OPERATOR_NOT},
      {Form::kIn, ExpressionType::COMPARE_IN},
      {Form::kAnd, ExpressionType::CONJUNCTION_AND},
      {Form::kOr, ExpressionType::CONJUNCTION_OR},
      {Form::kEqual, ExpressionType::COMPARE_EQUAL},
      {Form::kNotEqual, ExpressionType::COMPARE_NOTEQUAL},
      {Form::kLess, ExpressionType::COMPARE_LESSTHAN},
      {Form::kLessOrEqual, ExpressionType::COMPARE_LESSTHANOREQUALTO},
      {Form::kGreater, ExpressionType::COMPARE_GREATERTHAN},
      {Form::kGreaterOrEqual, ExpressionType::COMPARE_GREATERTHANOREQUALTO},
      {Form::kNullSafeEqual, ExpressionType::COMPARE_NOT_DISTINCT_FROM},
  };
  return kOperators.at(form);
}

// Such as (a = 1 AND b = 2) OR (a = 3 AND b = 4) OR ..., from which DuckDB would derive a filter
// for each column in cubic time. If the terms share a condition, it takes that out instead,
// quickly.
bool IsLongListOfCases(const plan::Expr& expression) {
  constexpr std::size_t kFewTerms = 64;
  const std::vector<ExprPtr>& terms = expression.children;
  if (!expression.Is(Form::kOr) || terms.size() <= kFewTerms ||
      std::ranges::none_of(terms, [](const ExprPtr& term) { return term->Is(Form::kAnd); })) {
    return false;
  }
  std::vector<ExprPtr> shared = plan::Conjuncts(terms[0]);
  for (const ExprPtr& term : terms) {
    const std::vector<ExprPtr> own = plan::Conjuncts(term);
    std::erase_if(shared, [&](const ExprPtr& candidate) {
      return std::ranges::none_of(own, [&](const ExprPtr& one) { return Equal(*one, *candidate); });
    });
  }
  return shared.empty();
}

duckdb::WindowBoundary BoundaryOf(const plan::FrameBound& bound, bool rows) {
  using Kind = plan::FrameBound::Kind;
  using enum duckdb::WindowBoundary;
  switch (bound.kind) {
    case Kind::kUnboundedPreceding:
      return UNBOUNDED_PRECEDING;
    case Kind::kPreceding:
      return rows ? EXPR_PRECEDING_ROWS : EXPR_PRECEDING_RANGE;
    case Kind::kCurrentRow:
      return rows ? CURRENT_ROW_ROWS : CURRENT_ROW_RANGE;
    case Kind::kFollowing:
      return rows ? EXPR_FOLLOWING_ROWS : EXPR_FOLLOWING_RANGE;
    default:
      return UNBOUNDED_FOLLOWING;
  }
}

// DuckDB adds a number of rows to a position without a check, and refuses a larger LIMIT.
Expression RowCount(std::int64_t count) {
  return Number(std::min(count, std::int64_t{1} << 61));
}

bool HasOffset(const plan::FrameBound& bound) {
  using Kind = plan::FrameBound::Kind;
  return bound.kind == Kind::kPreceding || bound.kind == Kind::kFollowing;
}

// For a key that is not floating, in units of its physical form. See RegisterWindowSupport.
Expression RangeOffset(std::int64_t amount, const Type& key) {
  if (key.IsFloating()) {
    return Constant(duckdb::Value::DOUBLE(static_cast<double>(amount)));
  }
  const Int128 unit = key.IsNumeric()          ? PowerOfTen(key.scale())
                      : key == TypeKind::kDate ? 1
                                               : kNanosPerSecond;
  __uint128_t offset = 0;
  if (__builtin_mul_overflow(amount, unit, &offset)) {
    offset = ~__uint128_t{0};
  }
  return Constant(duckdb::Value::UHUGEINT(
      {static_cast<std::uint64_t>(offset >> 64), static_cast<std::uint64_t>(offset)}));
}

void SetFrame(duckdb::WindowExpression& lowered, const plan::WindowCall& window) {
  const auto offset = [&](const plan::FrameBound& bound) -> Expression {
    if (!HasOffset(bound)) {
      return nullptr;
    }
    return window.rows ? RowCount(bound.amount)
                       : RangeOffset(bound.amount, window.order_by[0].value->type);
  };
  lowered.start = BoundaryOf(window.start, window.rows);
  lowered.end = BoundaryOf(window.end, window.rows);
  lowered.start_expr = offset(window.start);
  lowered.end_expr = offset(window.end);
  if (!window.rows && (lowered.start_expr || lowered.end_expr)) {
    using enum duckdb::LogicalTypeId;
    Expression& key = lowered.orders[0].expression;
    key = make_uniq<duckdb::CastExpression>(
        window.order_by[0].value->type.IsFloating() ? DOUBLE : HUGEINT, std::move(key));
  }
}

class Lowering {
 public:
  explicit Lowering(Program& program) : program_(program) {}

  // The plan's rows, with just these columns, by position.
  Select Pick(const Plan& plan, const std::vector<Column>& columns) {
    Select select = Over(plan);
    for (const Column& column : columns) {
      select->select_list.push_back(Reference(column));
      select->select_list.back()->SetAlias(NewName());
    }
    return Finish(std::move(select));
  }

 private:
  using Computed = std::map<plan::ColumnId, Expression>;

  std::string NewName() { return "t" + std::to_string(names_++); }

  Expression Lower(const ExprPtr& expression) {
    return std::visit(
        Overloaded{
            [&](const Value& value) { return Constant(ToDuckDbValue(value, expression->type)); },
            [&](const Column& column) { return Reference(column); },
            [&](const plan::FunctionPtr& function) {
              Expression call = Apply(*function, Lower(expression->children), expression->children);
              return IsLongListOfCases(*expression)
                         ? Opaque(std::move(call), expression->type, /*pinned=*/false)
                         : std::move(call);
            },
            [&](const plan::Subquery& subquery) { return Lower(subquery, expression->children); },
        },
        expression->node);
  }

  // For where NULL does what false does, so that DuckDB may see each IS NULL as it is.
  Expression LowerCondition(const ExprPtr& condition) {
    if (condition->Is(Form::kIsNull)) {
      return make_uniq<duckdb::OperatorExpression>(ExpressionType::OPERATOR_IS_NULL,
                                                   Lower(condition->children));
    }
    if ((!condition->Is(Form::kAnd) && !condition->Is(Form::kOr)) ||
        IsLongListOfCases(*condition)) {
      return Lower(condition);
    }
    Expressions terms;
    for (const ExprPtr& term : condition->children) {
      terms.push_back(LowerCondition(term));
    }
    return Apply(*condition->function(), std::move(terms), condition->children);
  }

  Expressions Lower(const std::vector<ExprPtr>& expressions) {
    Expressions lowered;
    for (const ExprPtr& expression : expressions) {
      lowered.push_back(Lower(expression));
    }
    return lowered;
  }

  Expression Lower(const plan::Subquery& subquery, const std::vector<ExprPtr>& children) {
    using Kind = plan::Subquery::Kind;
    auto result = make_uniq<duckdb::SubqueryExpression>();
    const bool exists = subquery.kind == Kind::kExists;
    result->subquery = Statement(
        Pick(*subquery.plan, exists ? std::vector<Column>() : std::vector{subquery.column}));
    result->subquery_type = exists ? duckdb::SubqueryType::EXISTS : duckdb::SubqueryType::SCALAR;
    if (subquery.kind == Kind::kIn) {
      result->subquery_type = duckdb::SubqueryType::ANY;
      result->comparison_type = ExpressionType::COMPARE_EQUAL;
      result->child = Lower(children[0]);
    }
    return result;
  }

  // `sources` are the expressions that the arguments came from.
  Expression Apply(const BoundFunction& function, Expressions arguments,
                   const std::vector<ExprPtr>& sources) {
    switch (function.form) {
      case Form::kKernel:
        arguments.insert(arguments.begin(), Number(KernelNumber(function, sources)));
        return make_uniq<duckdb::FunctionExpression>(kCallFunction, std::move(arguments));
      case Form::kIdentity:
        return std::move(arguments[0]);
      case Form::kWiden:
        return CastTo(function.result, std::move(arguments[0]));
      case Form::kCase: {
        auto choice = make_uniq<duckdb::CaseExpression>();
        for (std::size_t i = 0; i + 1 < arguments.size(); i += 2) {
          choice->case_checks.push_back({std::move(arguments[i]), std::move(arguments[i + 1])});
        }
        choice->else_expr = arguments.size() % 2 == 1
                                ? std::move(arguments.back())
                                : Constant(ToDuckDbValue({}, function.result));
        return CastTo(function.result, std::move(choice));
      }
      case Form::kAnd:
      case Form::kOr:
        return make_uniq<duckdb::ConjunctionExpression>(OperatorOf(function.form),
                                                        std::move(arguments));
      case Form::kIsNull:
        // DuckDB takes `a = b OR a IS NULL AND b IS NULL` for `a <=> b`, which is never NULL.
        return make_uniq<duckdb::OperatorExpression>(
            ExpressionType::OPERATOR_NOT,
            make_uniq<duckdb::OperatorExpression>(ExpressionType::OPERATOR_IS_NOT_NULL,
                                                  std::move(arguments)));
      case Form::kCoalesce:
      case Form::kIsNotNull:
      case Form::kNot:
      case Form::kIn:
        return CastTo(function.result, make_uniq<duckdb::OperatorExpression>(
                                           OperatorOf(function.form), std::move(arguments)));
      default:
        return make_uniq<duckdb::ComparisonExpression>(
            OperatorOf(function.form), std::move(arguments[0]), std::move(arguments[1]));
    }
  }

  // Equal calls get one number, so that DuckDB computes a repeated expression once. A kernel may
  // have been built for its constant arguments, so those count too.
  std::size_t KernelNumber(const BoundFunction& function, const std::vector<ExprPtr>& sources) {
    std::vector<std::string> key = {function.name, function.result.ToString()};
    for (const Type& type : function.parameters) {
      key.push_back(type.ToString());
    }
    for (const ExprPtr& source : sources) {
      const Value* value = source->constant();
      key.push_back(value == nullptr   ? "?"
                    : value->is_null() ? ""
                                       : "=" + DisplayText(*value, source->type));
    }
    const std::size_t next = program_.functions.size();
    const std::size_t number =
        function.deterministic ? kernels_.emplace(std::move(key), next).first->second : next;
    if (number == next) {
      program_.functions.push_back(function);
    }
    return number;
  }

  // The same value, in a form that DuckDB's optimizer cannot see through, nor move if it is pinned.
  Expression Opaque(Expression value, const Type& type, bool pinned) {
    program_.functions.push_back({"opaque", {type}, type, Form::kIdentity, {}, !pinned});
    return Call(kCallFunction, Number(program_.functions.size() - 1), std::move(value));
  }

  std::size_t SubstitutedSize(const plan::Expr& expression) {
    const Column* column = expression.column();
    std::size_t size =
        column != nullptr ? std::max<std::size_t>(substituted_sizes_[column->id], 1) : 1;
    for (const ExprPtr& child : expression.children) {
      size += SubstitutedSize(*child);
    }
    return size;
  }

  duckdb::OrderByNode Lower(const plan::SortKey& key) {
    return {key.ascending ? duckdb::OrderType::ASCENDING : duckdb::OrderType::DESCENDING,
            key.nulls_first ? duckdb::OrderByNullType::NULLS_FIRST
                            : duckdb::OrderByNullType::NULLS_LAST,
            Lower(key.value)};
  }

  Expression Lower(const plan::AggregateCall& call, const plan::WindowCall* window) {
    Expressions parts;
    for (const AggregatePart& part : call.function->parts) {
      Expressions arguments;
      for (const std::size_t index : part.arguments) {
        arguments.push_back(Lower(call.arguments[index]));
      }
      if (part.prepare) {
        const auto first = arguments.end() - std::ssize(part.prepare->parameters);
        Expressions last(std::make_move_iterator(first), std::make_move_iterator(arguments.end()));
        arguments.erase(first, arguments.end());
        arguments.push_back(Apply(*part.prepare, std::move(last), call.arguments));
      }
      Expression value =
          window != nullptr
              ? OverWindow(part.duckdb_name, std::move(arguments), *window)
              : make_uniq<duckdb::FunctionExpression>(part.duckdb_name, std::move(arguments),
                                                      nullptr, nullptr, call.distinct);
      parts.push_back(CastTo(part.result, std::move(value)));
    }
    const std::optional<BoundFunction>& finish = call.function->finish;
    return finish ? Apply(*finish, std::move(parts), call.arguments) : std::move(parts[0]);
  }

  Expression OverWindow(std::string name, Expressions arguments, const plan::WindowCall& window) {
    const ExpressionType type = duckdb::WindowExpression::WindowToExpressionType(name);
    auto result = make_uniq<duckdb::WindowExpression>(type, "", "", name);
    if (type == ExpressionType::WINDOW_LEAD || type == ExpressionType::WINDOW_LAG) {
      arguments.resize(3);
      result->offset_expr = std::move(arguments[1]);
      result->default_expr = std::move(arguments[2]);
      arguments.resize(1);
    }
    result->children = std::move(arguments);
    result->partitions = Lower(window.partition_by);
    for (const plan::SortKey& key : window.order_by) {
      result->orders.push_back(Lower(key));
    }
    result->distinct = window.call.distinct;
    result->ignore_nulls = window.ignore_nulls;
    SetFrame(*result, window);
    if (window.partition_by.empty() && window.order_by.empty()) {
      AvoidStreaming(*result);
    }
    return result;
  }

  // DuckDB computes a window with no keys as the rows go by. Its first_value() then ignores the
  // frame, and its lead() can repeat the last rows.
  void AvoidStreaming(duckdb::WindowExpression& window) {
    if (window.type == ExpressionType::WINDOW_FIRST_VALUE) {
      window.type = ExpressionType::WINDOW_NTH_VALUE;
      window.function_name = "nth_value";
      window.children.push_back(Number(1));
    } else if (window.type == ExpressionType::WINDOW_LEAD) {
      window.offset_expr = Opaque(window.offset_expr ? std::move(window.offset_expr) : Number(1),
                                  TypeKind::kBigInt, /*pinned=*/true);
    }
  }

  // A SELECT, with no list yet, over the plan's rows.
  Select Over(const Plan& plan) {
    auto select = make_uniq<duckdb::SelectNode>();
    const auto* filter = plan.As<plan::Filter>();
    select->from_table = Table(filter != nullptr ? *plan.inputs[0] : plan);
    select->where_clause = filter != nullptr ? LowerCondition(filter->condition) : nullptr;
    return select;
  }

  Select Finish(Select select) {
    if (select->select_list.empty()) {
      select->select_list.push_back(Constant(duckdb::Value::BOOLEAN(true)));
      select->select_list.back()->SetAlias(NewName());
    }
    return select;
  }

  // Lists the columns, which are those of the input unless `computed` has them.
  From Output(Select select, const std::vector<Column>& columns, Computed computed = {}) {
    for (const Column& column : columns) {
      const auto found = computed.find(column.id);
      select->select_list.push_back(found != computed.end() ? std::move(found->second)
                                                            : Reference(column));
      select->select_list.back()->SetAlias(ColumnName(column.id));
    }
    return make_uniq<duckdb::SubqueryRef>(Statement(Finish(std::move(select))), NewName());
  }

  From Table(const Plan& plan) {
    return std::visit([&](const auto& node) { return Table(plan, node); }, plan.node);
  }

  From Table(const Plan& plan, const plan::Scan& /*scan*/) {
    program_.scans.emplace_back(plan, program_.context);
    return TableFunction(kScanFunction, program_.scans.size() - 1);
  }

  From TableFunction(const char* name, std::size_t number) {
    auto table = make_uniq<duckdb::TableFunctionRef>();
    table->function = Call(name, Number(number));
    table->alias = NewName();
    return table;
  }

  From Table(const Plan& plan, const plan::Values& values) {
    if (plan.output.empty()) {
      auto select = make_uniq<duckdb::SelectNode>();
      select->from_table = make_uniq<duckdb::EmptyTableRef>();
      return Output(std::move(select), {});
    }
    duckdb::vector<duckdb::LogicalType> types;
    duckdb::vector<std::string> names;
    for (const Column& column : plan.output) {
      types.push_back(DuckDbType(column.type));
      names.push_back(ColumnName(column.id));
    }
    duckdb::Allocator& allocator = duckdb::Allocator::DefaultAllocator();
    auto data = make_uniq<duckdb::ColumnDataCollection>(allocator, types);
    for (std::size_t first = 0; first < values.rows->size(); first += kBatchRows) {
      duckdb::DataChunk chunk;
      chunk.Initialize(allocator, types);
      chunk.SetCardinality(std::min(kBatchRows, values.rows->size() - first));
      for (std::size_t i = 0; i < types.size(); ++i) {
        VectorWriter column(chunk.data[i], plan.output[i].type);
        for (std::size_t row = 0; row < chunk.size(); ++row) {
          column.SetValue(row, (*values.rows)[first + row][i]);
        }
      }
      data->Append(chunk);
    }
    auto table = make_uniq<duckdb::ColumnDataRef>(std::move(data), std::move(names));
    table->alias = NewName();
    return table;
  }

  From Table(const Plan& /*plan*/, const plan::Shared& /*shared*/) {
    Check(program_.held != nullptr, "a shared source is computed before it is read");
    return Table(*program_.held);
  }

  From Table(const Plan& plan, const plan::Script& /*script*/) {
    return Table(program_.printed.at(&plan));
  }

  From Table(const Plan& plan, const plan::Reused& reused) {
    duckdb::vector<duckdb::LogicalType> types;
    duckdb::vector<std::string> names;
    DeclareColumns(plan, types, names);
    auto table = make_uniq<duckdb::ColumnDataRef>(*program_.reused->at(reused.source), names);
    table->alias = NewName();
    return table;
  }

  From Table(HeldRows& held) {
    auto table = make_uniq<duckdb::ColumnDataRef>(*held.rows, held.names);
    table->alias = NewName();
    return table;
  }

  From Table(const Plan& plan, const plan::Filter& /*filter*/) {
    return Output(Over(plan), plan.output);
  }

  From Table(const Plan& plan, const plan::Project& project) {
    // DuckDB moves a filter below a projection by substitution, which can double it at each level.
    constexpr std::size_t kLargestSubstitution = 200;
    Select select = Over(*plan.inputs[0]);
    Computed computed;
    for (const auto& [column, value] : project.computed) {
      const std::size_t size = SubstitutedSize(*value);
      const bool large = size > kLargestSubstitution && size > value->size;
      computed[column.id] =
          large ? Opaque(Lower(value), column.type, /*pinned=*/true) : Lower(value);
      substituted_sizes_[column.id] = large ? 1 : size;
    }
    return Output(std::move(select), plan.output, std::move(computed));
  }

  From Table(const Plan& plan, const plan::Join& join) {
    if (AddJoinJob(plan, program_)) {
      return TableFunction(kJoinFunction, program_.joins.size() - 1);
    }
    using duckdb::JoinType;
    constexpr std::array kTypes = {JoinType::INNER, JoinType::LEFT, JoinType::RIGHT,
                                   JoinType::OUTER, JoinType::SEMI, JoinType::ANTI};
    auto table = make_uniq<duckdb::JoinRef>();
    table->type = kTypes.at(static_cast<std::size_t>(join.kind));
    table->left = Table(*plan.inputs[0]);
    table->right = Table(*plan.inputs[1]);
    table->condition =
        join.condition ? LowerCondition(join.condition) : Constant(duckdb::Value::BOOLEAN(true));
    return table;
  }

  // Maps with the same entries are one group.
  Expression GroupKey(const Column& key) {
    const std::optional<BoundFunction> sort = BindSortedMaps(key.type);
    Expressions value;
    value.push_back(Reference(key));
    return sort ? Apply(*sort, std::move(value), {}) : std::move(value[0]);
  }

  Expression GroupingMask(const plan::Aggregate& aggregate, const std::vector<std::size_t>& keys) {
    Expressions values;
    for (const std::size_t key : keys) {
      values.push_back(GroupKey(aggregate.keys[key]));
    }
    return make_uniq<duckdb::OperatorExpression>(ExpressionType::GROUPING_FUNCTION,
                                                 std::move(values));
  }

  // Such a group shows one of its rows' keys as it was, unless its grouping set leaves the key out.
  Expression FirstKey(const plan::Aggregate& aggregate, std::size_t index) {
    const Column& key = aggregate.keys[index];
    auto choice = make_uniq<duckdb::CaseExpression>();
    choice->case_checks.push_back(
        {make_uniq<duckdb::ComparisonExpression>(ExpressionType::COMPARE_EQUAL,
                                                 GroupingMask(aggregate, {index}), Number(0)),
         Call("first", Reference(key))});
    choice->else_expr = Constant(ToDuckDbValue({}, key.type));
    return CastTo(key.type, std::move(choice));
  }

  From Table(const Plan& plan, const plan::Aggregate& aggregate) {
    Select select = Over(*plan.inputs[0]);
    duckdb::GroupingSet all;
    Computed computed;
    for (const Column& key : aggregate.keys) {
      if (BindSortedMaps(key.type)) {
        computed[key.id] = FirstKey(aggregate, all.size());
      }
      all.insert(all.size());
      select->groups.group_expressions.push_back(GroupKey(key));
    }
    for (const std::vector<std::size_t>& set : aggregate.sets) {
      select->groups.grouping_sets.emplace_back(set.begin(), set.end());
    }
    if (aggregate.sets.empty() && !all.empty()) {
      select->groups.grouping_sets.push_back(std::move(all));
    }
    for (const plan::AggregateCall& call : aggregate.calls) {
      computed[call.column.id] = Lower(call, nullptr);
    }
    for (const plan::GroupingMask& mask : aggregate.masks) {
      computed[mask.column.id] = GroupingMask(aggregate, mask.keys);
    }
    if (aggregate.keys.empty() && aggregate.calls.empty()) {
      select->select_list.push_back(Call("count_star"));  // It must still give one row.
    }
    return Output(std::move(select), plan.output, std::move(computed));
  }

  From Table(const Plan& plan, const plan::Window& window) {
    Computed computed;
    for (const plan::WindowCall& call : window.calls) {
      computed[call.call.column.id] = Lower(call.call, &call);
    }
    return Output(Over(*plan.inputs[0]), plan.output, std::move(computed));
  }

  From Table(const Plan& plan, const plan::Unnest& unnest) {
    const std::string element = NewName();
    Select inner = Over(*plan.inputs[0]);
    inner->select_list.push_back(Call("unnest", Lower(unnest.array)));
    inner->select_list.back()->SetAlias(element);
    auto select = make_uniq<duckdb::SelectNode>();
    select->from_table = Output(std::move(inner), plan.inputs[0]->output);
    Computed computed;
    for (std::size_t i = 0; i < unnest.fields.size(); ++i) {
      computed[unnest.fields[i].id] =
          Call("struct_extract_at", Expression(make_uniq<duckdb::ColumnRefExpression>(element)),
               Number(i + 1));
    }
    return Output(std::move(select), plan.output, std::move(computed));
  }

  From Table(const Plan& plan, const plan::SetOperation& operation) {
    using duckdb::SetOperationType;
    constexpr std::array kTypes = {SetOperationType::UNION, SetOperationType::INTERSECT,
                                   SetOperationType::EXCEPT};
    auto node = make_uniq<duckdb::SetOperationNode>();
    node->setop_type = kTypes.at(static_cast<std::size_t>(operation.kind));
    node->setop_all = operation.all;
    for (std::size_t i = 0; i < plan.inputs.size(); ++i) {
      node->children.push_back(Pick(*plan.inputs[i], operation.columns[i]));
    }
    auto table = make_uniq<duckdb::SubqueryRef>(Statement(std::move(node)), NewName());
    for (const Column& column : plan.output) {
      table->column_name_alias.push_back(ColumnName(column.id));
    }
    return table;
  }

  Select Sorted(const Plan& plan) {
    const auto* sort = plan.As<plan::Sort>();
    Select select = Over(sort != nullptr ? *plan.inputs[0] : plan);
    if (sort != nullptr) {
      auto order = make_uniq<duckdb::OrderModifier>();
      for (const plan::SortKey& key : sort->keys) {
        order->orders.push_back(Lower(key));
      }
      select->modifiers.push_back(std::move(order));
    }
    return select;
  }

  From Table(const Plan& plan, const plan::Sort& /*sort*/) {
    return Output(Sorted(plan), plan.output);
  }

  From Table(const Plan& plan, const plan::Limit& limit) {
    Select select = Sorted(*plan.inputs[0]);
    auto modifier = make_uniq<duckdb::LimitModifier>();
    modifier->limit = RowCount(limit.count);
    modifier->offset = limit.offset > 0 ? RowCount(limit.offset) : nullptr;
    select->modifiers.push_back(std::move(modifier));
    // DuckDB 1.5 passes a join's keys down through a LIMIT, and so changes which rows it keeps.
    auto above = make_uniq<duckdb::SelectNode>();
    above->from_table = Output(std::move(select), plan.output);
    Computed computed;
    for (const Column& column : plan.output) {
      computed[column.id] = Opaque(Reference(column), column.type, /*pinned=*/false);
    }
    return Output(std::move(above), plan.output, std::move(computed));
  }

  Program& program_;
  std::map<std::vector<std::string>, std::size_t> kernels_;
  std::map<plan::ColumnId, std::size_t> substituted_sizes_;
  int names_ = 0;
};

}  // namespace

duckdb::unique_ptr<duckdb::SelectStatement> Lower(const plan::Query& query, Program& program) {
  return Statement(Lowering(program).Pick(*query.plan, query.columns));
}

}  // namespace skep
