// Statistical aggregates.
#include <cmath>

#include "functions/families.h"

namespace skep {
namespace {

using enum TypeKind;
using MaybeDouble = std::optional<double>;

std::vector<Type> AcceptMeasures(const FunctionCall& call, std::size_t count) {
  RequireCount(call, count, count);
  for (std::size_t i = 0; i < count; ++i) {
    AcceptMeasure(call, i);
  }
  return std::vector<Type>(count, kDouble);
}

// DuckDB's own variance fails on NaN and infinity. A value's covariance with itself does not.
AggregateBinder Spread(Text covariance, bool root) {
  return [=](const FunctionCall& call) {
    return Recipe(call, AcceptMeasures(call, 1), kDouble,
                  {{std::string(covariance), {0, 0}, kDouble}},
                  root ? Strict([](double variance) { return std::sqrt(variance); }) : Kernel());
  };
}

BoundAggregate BindPaired(const FunctionCall& call) {
  const Type result = call.name == "regr_count" ? kBigInt : kDouble;
  return Recipe(call, AcceptMeasures(call, 2), result, {{std::string(call.name), {0, 1}, result}});
}

// The first of two values, or NULL if either is.
BoundFunction FirstOfPair(const Type& type) {
  const auto copy = [](Columns pair, std::size_t row, ColumnWriter& out) {
    out.SetFrom(row, pair[0], row);
  };
  return {"first of pair", {type, kDouble}, type, Form::kKernel, EachValidRow(copy)};
}

// Over the pairs (y, x) that have no NULL. The sums are of products of deviations from the means.
struct Moments {
  double xx;
  double yy;
  double xy;
  double mean_x;
  double mean_y;
};

// Made of covariances, as Spread is, since DuckDB's own regression fails on NaN too.
AggregateBinder Regression(MaybeDouble (*finish)(const Moments&)) {
  return [finish](const FunctionCall& call) {
    const auto of_parts = [finish](std::int64_t count, double var_x, double var_y, double covar,
                                   double mean_x, double mean_y) {
      const auto pairs = static_cast<double>(count);
      return finish({var_x * pairs, var_y * pairs, covar * pairs, mean_x, mean_y});
    };
    return Recipe(call, AcceptMeasures(call, 2), kDouble,
                  {{"regr_count", {0, 1}, kBigInt},
                   {"covar_pop", {1, 1, 0}, kDouble, FirstOfPair(kDouble)},
                   {"covar_pop", {0, 0, 1}, kDouble, FirstOfPair(kDouble)},
                   {"covar_pop", {0, 1}, kDouble},
                   {"regr_avgx", {0, 1}, kDouble},
                   {"regr_avgy", {0, 1}, kDouble}},
                  Strict(of_parts));
  };
}

MaybeDouble Correlation(const Moments& of) {
  if (of.xx == 0 || of.yy == 0) {
    return std::nullopt;
  }
  return of.xy / std::sqrt(of.yy) / std::sqrt(of.xx);
}

MaybeDouble Slope(const Moments& of) {
  return of.xx == 0 ? MaybeDouble() : of.xy / of.xx;
}

MaybeDouble Intercept(const Moments& of) {
  return of.xx == 0 ? MaybeDouble() : of.mean_y - of.xy / of.xx * of.mean_x;
}

MaybeDouble Determination(const Moments& of) {
  if (of.xx == 0) {
    return std::nullopt;
  }
  return of.yy == 0 ? 1 : of.xy * of.xy / of.xx / of.yy;
}

// The mean of argument `index`. That of decimals is a decimal, as avg() gives over a window.
AggregateBinder PairedMean(std::size_t index) {
  return [index](const FunctionCall& call) {
    BoundAggregate paired = BindPaired(call);
    const Type& type = TypeOf(call, index);
    if (type.kind() != kDecimal) {
      return paired;
    }
    const std::vector<Argument> values = {{type}};
    BoundAggregate mean =
        FindFunction("avg")->bind_aggregate({call.name, values, call.context, {.windowed = true}});
    mean.parameters = paired.parameters;
    mean.parameters[index] = type;
    for (AggregatePart& part : mean.parts) {
      part.arguments = {index, 1 - index};
      BoundFunction first = FirstOfPair(part.prepare ? part.prepare->result : type);
      if (part.prepare) {
        first.name += " " + part.prepare->name;
        first.parameters[0] = type;
        first.kernel = WithSteps({part.prepare, std::nullopt}, std::move(first.kernel));
      }
      part.prepare = std::move(first);
    }
    return mean;
  };
}

}  // namespace

void AddStatistics(Family family) {
  family.Aggregate("var_pop variance", "var_pop(x)", "The variance of the population.",
                   Spread("covar_pop", false));
  family.Aggregate("var_samp", "var_samp(x)", "The variance of a sample. NULL for one value.",
                   Spread("covar_samp", false));
  family.Aggregate("stddev_pop stddev std", "stddev_pop(x)",
                   "The standard deviation of the population.", Spread("covar_pop", true));
  family.Aggregate("stddev_samp", "stddev_samp(x)",
                   "The standard deviation of a sample. NULL for one value.",
                   Spread("covar_samp", true));
  family.Aggregate("covar_pop", "covar_pop(x, y)", "The covariance of the population.", BindPaired);
  family.Aggregate("covar_samp", "covar_samp(x, y)", "The covariance of a sample.", BindPaired);
  family.Aggregate("corr", "corr(x, y)", "Pearson's correlation. NULL if either does not vary.",
                   Regression(Correlation));
  family.Aggregate("regr_count", "regr_count(y, x)", "The number of pairs with no NULL.",
                   BindPaired);
  family.Aggregate("regr_avgx", "regr_avgx(y, x)", "The mean of x over the pairs with no NULL.",
                   PairedMean(1));
  family.Aggregate("regr_avgy", "regr_avgy(y, x)", "The mean of y over the pairs with no NULL.",
                   PairedMean(0));
  family.Aggregate("regr_sxx", "regr_sxx(y, x)", "The sum of x's squared deviations.",
                   Regression([](const Moments& of) { return MaybeDouble(of.xx); }));
  family.Aggregate("regr_syy", "regr_syy(y, x)", "The sum of y's squared deviations.",
                   Regression([](const Moments& of) { return MaybeDouble(of.yy); }));
  family.Aggregate("regr_sxy", "regr_sxy(y, x)", "The sum of the deviations' products.",
                   Regression([](const Moments& of) { return MaybeDouble(of.xy); }));
  family.Aggregate("regr_slope", "regr_slope(y, x)", "The slope of the least-squares line.",
                   Regression(Slope));
  family.Aggregate("regr_intercept", "regr_intercept(y, x)",
                   "Where the least-squares line crosses x = 0.", Regression(Intercept));
  family.Aggregate("regr_r2", "regr_r2(y, x)", "The coefficient of determination.",
                   Regression(Determination));
}

}  // namespace skep
