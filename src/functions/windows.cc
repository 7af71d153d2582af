// Functions that need OVER.
#include "functions/cast.h"
#include "functions/families.h"

namespace skep {
namespace {

using enum TypeKind;

// Hive lets these take arguments, and ignores them.
AggregateBinder Ranking(Type result) {
  return [result = std::move(result)](const FunctionCall& call) {
    return Recipe(call, ArgumentTypes(call), result, {{std::string(call.name), {}, result}});
  };
}

BoundAggregate BindTiles(const FunctionCall& call) {
  RequireCount(call, 1, 1);
  RequireAtLeast(call, 0, 1, "the number of groups must be positive");
  return Recipe(call, {kBigInt}, kInt, {{"ntile", {0}, kInt}});
}

BoundAggregate BindNeighbour(const FunctionCall& call) {
  RequireCount(call, 1, 3);
  const Type& type = TypeOf(call, 0);
  std::vector<Type> parameters = {type, kBigInt, type};
  std::vector<std::size_t> arguments = {0, 1, 2};
  parameters.resize(call.arguments.size());
  arguments.resize(call.arguments.size());
  if (arguments.size() > 1) {
    RequireAtLeast(call, 1, 0, "the distance cannot be negative or NULL");
  }
  if (arguments.size() > 2 && !CanCast(TypeOf(call, 2), type)) {
    ThrowArgumentType(call, 2, type.ToString());
  }
  return Recipe(call, parameters, type, {{std::string(call.name), arguments, type}});
}

// The analyzer takes a constant `skip_nulls` away, as IGNORE NULLS.
BoundAggregate BindFrameEdge(const FunctionCall& call) {
  if (call.arguments.size() == 2) {
    ThrowArgumentType(call, 1, "TRUE or FALSE");
  }
  RequireCount(call, 1, 1);
  const Type& type = TypeOf(call, 0);
  return Recipe(call, {type}, type, {{std::string(call.name), {0}, type}});
}

}  // namespace

void AddWindowFunctions(Family family) {
  family.Window("row_number", "row_number()", "The row's place in its partition, from 1.",
                Ranking(kInt));
  family.Window("rank", "rank()", "One more than the number of rows that sort before this one.",
                Ranking(kInt));
  family.Window("dense_rank", "dense_rank()", "The rank, with no gaps after ties.", Ranking(kInt));
  family.Window("percent_rank", "percent_rank()", "The rank, scaled to run from 0 to 1.",
                Ranking(kDouble));
  family.Window("cume_dist", "cume_dist()", "The share of rows that sort no later than this one.",
                Ranking(kDouble));
  family.Window("ntile", "ntile(n)", "Which of n even groups the row falls in, from 1.", BindTiles);
  family.Window("lag", "lag(x[, n[, default]])", "x from n rows before, by default 1.",
                BindNeighbour);
  family.Window("lead", "lead(x[, n[, default]])", "x from n rows after, by default 1.",
                BindNeighbour);
  family.Window("first_value", "first_value(x[, skip_nulls])", "x from the frame's first row.",
                BindFrameEdge);
  family.Window("last_value", "last_value(x[, skip_nulls])", "x from the frame's last row.",
                BindFrameEdge);
}

}  // namespace skep
