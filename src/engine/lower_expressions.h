// Typed expressions as DuckDB's. All operands already have the same physical types, so DuckDB's
// binder has no cast to choose.
#pragma once

#include <functional>
#include <map>

#include <duckdb/parser/expression/cast_expression.hpp>
#include <duckdb/parser/expression/columnref_expression.hpp>
#include <duckdb/parser/expression/constant_expression.hpp>
#include <duckdb/parser/expression/function_expression.hpp>
#include <duckdb/parser/expression/window_expression.hpp>
#include <duckdb/parser/query_node/select_node.hpp>

#include "engine/lowered_query.h"
#include "format/vectors.h"

namespace skep::lowering {

using duckdb::ExpressionType;
using duckdb::make_uniq;
using plan::Column;
using plan::ExprPtr;
using plan::Plan;
using Expression = duckdb::unique_ptr<duckdb::ParsedExpression>;
using Expressions = duckdb::vector<Expression>;
using Select = duckdb::unique_ptr<duckdb::SelectNode>;

inline Expression Constant(duckdb::Value value) {
  return make_uniq<duckdb::ConstantExpression>(std::move(value));
}

inline Expression Number(std::size_t number) {
  return Constant(duckdb::Value::BIGINT(static_cast<std::int64_t>(number)));
}

// DuckDB adds a number of rows to a position without a check, and refuses a larger LIMIT.
inline Expression RowCount(std::int64_t count) {
  return Number(std::min(count, std::int64_t{1} << 61));
}

inline Expression Reference(const Column& column) {
  return make_uniq<duckdb::ColumnRefExpression>(ColumnName(column.id));
}

inline Expression CastTo(const Type& type, Expression value) {
  return make_uniq<duckdb::CastExpression>(DuckDbType(type), std::move(value));
}

template <class... Arguments>
Expression Call(const std::string& name, Arguments... arguments) {
  Expressions list;
  (list.push_back(std::move(arguments)), ...);
  return make_uniq<duckdb::FunctionExpression>(name, std::move(list));
}

inline duckdb::unique_ptr<duckdb::SelectStatement> Statement(
    duckdb::unique_ptr<duckdb::QueryNode> node) {
  auto statement = make_uniq<duckdb::SelectStatement>();
  statement->node = std::move(node);
  return statement;
}

// Adds the kernels that the expressions call to the lowered query.
class ExpressionLowering {
 public:
  // Lowers a subquery: the plan's rows, with just these columns.
  using Pick = std::function<Select(const Plan&, const std::vector<Column>&)>;

  ExpressionLowering(LoweredQuery& lowered, Pick pick)
      : lowered_(lowered), pick_(std::move(pick)) {}

  Expression Lower(const ExprPtr& expression);
  duckdb::OrderByNode Lower(const plan::SortKey& key);
  // `window` is null for an aggregate of a group.
  Expression Lower(const plan::AggregateCall& call, const plan::WindowCall* window);

  // For where NULL does what false does, so that DuckDB may see each IS NULL as it is.
  Expression LowerCondition(const ExprPtr& condition);

  // `sources` are the expressions that the arguments came from.
  Expression Apply(const BoundFunction& function, Expressions arguments,
                   const std::vector<ExprPtr>& sources);

  // The same value, in a form that DuckDB's optimizer cannot see through, nor move if it is pinned.
  Expression Opaque(Expression value, const Type& type, bool pinned);

 private:
  Expressions Lower(const std::vector<ExprPtr>& expressions);
  Expression Lower(const plan::Subquery& subquery, const std::vector<ExprPtr>& children);
  std::size_t KernelNumber(const BoundFunction& function, const std::vector<ExprPtr>& sources);
  Expression LowerSummary(const AggregatePart& part, const plan::AggregateCall& call,
                          const plan::WindowCall* window);
  Expression OverWindow(std::string name, Expressions arguments, const plan::WindowCall& window);
  void AvoidStreaming(duckdb::WindowExpression& window);

  LoweredQuery& lowered_;
  Pick pick_;
  std::map<std::vector<std::string>, std::size_t> kernels_;
};

}  // namespace skep::lowering
