#include "engine/scan_conditions.h"

#include <duckdb/planner/expression/bound_reference_expression.hpp>
#include <duckdb/planner/filter/conjunction_filter.hpp>
#include <duckdb/planner/filter/constant_filter.hpp>
#include <duckdb/planner/filter/in_filter.hpp>
#include <duckdb/planner/filter/optional_filter.hpp>

#include "format/vectors.h"

namespace skep {
namespace {

using Op = Predicate::Op;

std::optional<Op> ComparisonOf(duckdb::ExpressionType type) {
  switch (type) {
    case duckdb::ExpressionType::COMPARE_EQUAL:
      return Op::kIn;
    case duckdb::ExpressionType::COMPARE_LESSTHAN:
      return Op::kLess;
    case duckdb::ExpressionType::COMPARE_LESSTHANOREQUALTO:
      return Op::kLessOrEqual;
    case duckdb::ExpressionType::COMPARE_GREATERTHAN:
      return Op::kGreater;
    case duckdb::ExpressionType::COMPARE_GREATERTHANOREQUALTO:
      return Op::kGreaterOrEqual;
    default:
      return std::nullopt;
  }
}

// What has no counterpart becomes true.
Predicate ToPredicate(const duckdb::TableFilter& filter, std::size_t column, const Type& type) {
  using Kind = duckdb::TableFilterType;
  Predicate predicate{.column = column};
  const auto connect = [&](Op op, const duckdb::ConjunctionFilter& conjunction) {
    predicate.op = op;
    for (const auto& child : conjunction.child_filters) {
      predicate.children.push_back(ToPredicate(*child, column, type));
    }
  };
  if (filter.filter_type == Kind::CONSTANT_COMPARISON) {
    const auto& comparison = filter.Cast<duckdb::ConstantFilter>();
    if (const std::optional<Op> op = ComparisonOf(comparison.comparison_type)) {
      predicate.op = *op;
      predicate.values = {FromDuckDbValue(comparison.constant, type)};
    }
  } else if (filter.filter_type == Kind::IN_FILTER) {
    predicate.op = Op::kIn;
    for (const duckdb::Value& value : filter.Cast<duckdb::InFilter>().values) {
      predicate.values.push_back(FromDuckDbValue(value, type));
    }
  } else if (filter.filter_type == Kind::IS_NULL || filter.filter_type == Kind::IS_NOT_NULL) {
    predicate.op = filter.filter_type == Kind::IS_NULL ? Op::kIsNull : Op::kIsNotNull;
  } else if (filter.filter_type == Kind::CONJUNCTION_AND) {
    connect(Op::kAnd, filter.Cast<duckdb::ConjunctionAndFilter>());
  } else if (filter.filter_type == Kind::CONJUNCTION_OR) {
    connect(Op::kOr, filter.Cast<duckdb::ConjunctionOrFilter>());
  } else if (filter.filter_type == Kind::OPTIONAL_FILTER) {
    return ToPredicate(*filter.Cast<duckdb::OptionalFilter>().child_filter, column, type);
  }
  return predicate;
}

// Leaves out Bloom filters. DuckDB 1.5 publishes a join's before it has filled it, and a scan below
// an aggregate or a sort does not wait for the join, so it could drop rows that match.
void AddTests(ScanConditions& conditions, const duckdb::BoundReferenceExpression& column,
              const duckdb::TableFilter& filter) {
  using Kind = duckdb::TableFilterType;
  if (filter.filter_type == Kind::CONJUNCTION_AND) {
    for (const auto& child : filter.Cast<duckdb::ConjunctionAndFilter>().child_filters) {
      AddTests(conditions, column, *child);
    }
  } else if (filter.filter_type != Kind::OPTIONAL_FILTER) {
    conditions.required.emplace_back(filter.ToExpression(column).release());
  } else if (const auto& inner = *filter.Cast<duckdb::OptionalFilter>().child_filter;
             inner.filter_type == Kind::CONSTANT_COMPARISON) {
    conditions.ranges.emplace_back(inner.ToExpression(column).release());
  } else if (inner.filter_type == Kind::IN_FILTER && !column.return_type.IsNested()) {
    conditions.keys.push_back(
        {column.index,
         std::make_shared<KeySet>(column.return_type, inner.Cast<duckdb::InFilter>().values)});
  }
}

}  // namespace

void ScanConditions::Add(const plan::Plan& scan, std::size_t column,
                         const duckdb::TableFilter& filter) {
  const auto& [id, type, name] = scan.output.at(column);
  AddTests(*this, {DuckDbType(type), column}, filter);
  if (!type.IsNested()) {
    predicate.children.push_back(ToPredicate(filter, scan.As<plan::Scan>()->IndexOf(id), type));
  }
}

void ScanConditions::Add(const plan::Plan& scan, Keys more) {
  const auto& [id, type, name] = scan.output.at(more.column);
  predicate.children.push_back(more.set->ToPredicate(scan.As<plan::Scan>()->IndexOf(id), type));
  keys.push_back(std::move(more));
}

}  // namespace skep
