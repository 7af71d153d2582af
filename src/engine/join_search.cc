#include "engine/join_search.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>

namespace skep {
namespace {

using TreePtr = std::shared_ptr<const JoinTree>;

// Up to this many trees, every order is tried.
constexpr std::size_t kMostSearched = 9;

// Costs are for one row, as a multiple of probing a small hash table.
constexpr double kCostToBuild = 4;
constexpr double kCostToGive = 1;
// A product is never preferred on the strength of an estimate.
constexpr double kCostOfNoCondition = 1e13;

double CostToProbe(double built_rows) {
  constexpr double kRowsInCache = 30'000;
  return 1 + std::log2(std::max(1.0, built_rows / kRowsInCache)) / 2;
}

bool Within(InputSet part, InputSet whole) {
  return (part & ~whole) == 0;
}

class JoinSearch {
 public:
  explicit JoinSearch(const JoinGraph& graph) : graph_(graph) {}

  TreePtr Run() const {
    std::vector<TreePtr> trees;
    trees.reserve(graph_.inputs.size());
    for (const JoinGraph::Input& input : graph_.inputs) {
      trees.push_back(std::make_shared<JoinTree>(InputSet{1} << trees.size(), input.rows));
    }
    while (trees.size() > kMostSearched) {
      JoinCheapestPair(trees);
    }
    return TryEveryOrder(trees);
  }

 private:
  struct Step {
    double rows;
    double cost;
  };

  // Null unless it is just the right side of a left, semi or anti join.
  const JoinGraph::Input* Follower(const JoinTree& tree) const {
    const JoinGraph::Input& first = graph_.inputs[std::countr_zero(tree.inputs)];
    return !tree.left && first.follows != 0 ? &first : nullptr;
  }

  // Nullopt if they cannot be joined in this order.
  std::optional<Step> Weigh(const JoinTree& left, const JoinTree& right) const {
    const JoinGraph::Input* follower = Follower(right);
    if (Follower(left) != nullptr ||
        (follower != nullptr && !Within(follower->follows, left.inputs))) {
      return std::nullopt;
    }
    double left_keys = 1;
    double right_keys = 1;
    bool has_keys = follower != nullptr;
    for (const auto& members : graph_.key_classes) {
      double in_left = INFINITY;
      double in_right = INFINITY;
      for (const auto& [inputs, distinct] : members) {
        in_left = Within(inputs, left.inputs) ? std::min(in_left, distinct) : in_left;
        in_right = Within(inputs, right.inputs) ? std::min(in_right, distinct) : in_right;
      }
      if (std::isfinite(in_left + in_right)) {
        has_keys = true;
        left_keys *= in_left;
        right_keys *= in_right;
      }
    }
    // Several keys have no more combinations than there are rows.
    const double keys = std::max(std::min(left_keys, left.rows), std::min(right_keys, right.rows));
    const double pairs =
        follower != nullptr ? follower->rows_after(left.rows) : left.rows * right.rows / keys;
    double rows = pairs;
    bool has_condition = has_keys;
    for (const auto& [inputs, selectivity] : graph_.conditions) {
      if (Within(inputs, left.inputs | right.inputs) && !Within(inputs, left.inputs) &&
          (!Within(inputs, right.inputs) || follower != nullptr)) {
        has_condition = true;
        rows *= selectivity;
      }
    }
    const auto [built, probing] = std::minmax(left.rows, right.rows);
    const double cost = built * kCostToBuild + probing * CostToProbe(built) + pairs * kCostToGive;
    return Step{std::max(rows, 1.0), has_condition ? cost : cost + kCostOfNoCondition};
  }

  TreePtr Join(TreePtr left, TreePtr right, const Step& step) const {
    if (Follower(*right) == nullptr && left->rows < right->rows) {
      std::swap(left, right);
    }
    return std::make_shared<JoinTree>(left->inputs | right->inputs, step.rows,
                                      left->cost + right->cost + step.cost, left, right);
  }

  void JoinCheapestPair(std::vector<TreePtr>& trees) const {
    std::optional<Step> best;
    std::pair<std::size_t, std::size_t> chosen;
    for (std::size_t left = 0; left < trees.size(); ++left) {
      for (std::size_t right = 0; right < trees.size(); ++right) {
        const auto step = left != right ? Weigh(*trees[left], *trees[right]) : std::nullopt;
        if (step && (!best || step->cost < best->cost)) {
          best = step;
          chosen = {left, right};
        }
      }
    }
    trees[chosen.first] = Join(trees[chosen.first], trees[chosen.second], best.value());
    trees.erase(trees.begin() + static_cast<std::ptrdiff_t>(chosen.second));
  }

  TreePtr TryEveryOrder(const std::vector<TreePtr>& trees) const {
    std::vector<TreePtr> best(std::size_t{1} << trees.size());  // By which of the trees it joins.
    for (std::size_t set = 1; set < best.size(); ++set) {
      if (std::has_single_bit(set)) {
        best[set] = trees[std::countr_zero(set)];
      }
      for (std::size_t part = set & -set; part != set; part = (part - set) & set) {
        const TreePtr& left = best[part];
        const TreePtr& right = best[set - part];
        if (!left || !right || (best[set] && left->cost + right->cost >= best[set]->cost)) {
          continue;
        }
        const std::optional<Step> step = Weigh(*left, *right);
        if (step && (!best[set] || left->cost + right->cost + step->cost < best[set]->cost)) {
          best[set] = Join(left, right, *step);
        }
      }
    }
    return best.back();
  }

  const JoinGraph& graph_;
};

}  // namespace

std::shared_ptr<const JoinTree> FindJoinOrder(const JoinGraph& graph) {
  return JoinSearch(graph).Run();
}

}  // namespace skep
