// Finds a cheap order in which to join some inputs. It sees only their sizes and conditions.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

namespace skep {

using InputSet = std::uint64_t;  // A bit for each input.

struct JoinGraph {
  static constexpr std::size_t kMostInputs = 64;

  struct Input {
    double rows = 1;
    // For the right side of a left, semi or anti join: the inputs that must be on its left, and
    // how many rows the join gives for so many on the left.
    InputSet follows = 0;
    std::function<double(double)> rows_after;
  };

  // A value that an equality compares with the other members of its class.
  struct Key {
    InputSet inputs;
    double distinct;
  };

  struct Condition {
    InputSet inputs;
    double selectivity;
  };

  std::vector<Input> inputs;
  std::vector<std::vector<Key>> key_classes;
  std::vector<Condition> conditions;  // All but the equalities.
};

// An input, or the join of two trees. The right one is the side to build a hash table of.
struct JoinTree {
  InputSet inputs = 0;
  double rows = 0;
  double cost = 0;
  std::shared_ptr<const JoinTree> left;
  std::shared_ptr<const JoinTree> right;
};

std::shared_ptr<const JoinTree> FindJoinOrder(const JoinGraph& graph);

}  // namespace skep
