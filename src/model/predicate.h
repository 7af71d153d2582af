// A condition on a file's columns, simple enough to test against statistics.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "skep/value.h"

namespace skep {

struct Predicate {
  enum class Op {
    kAnd,  // With no children, true.
    kOr,
    kIn,  // Equal to one of `values`.
    kLess,
    kLessOrEqual,
    kGreater,
    kGreaterOrEqual,
    kIsNull,
    kIsNotNull,
  };

  Op op = Op::kAnd;
  std::size_t column = 0;     // An index into the schema; never a nested column.
  std::vector<Value> values;  // Of the column's declared type, and never NULL.
  std::vector<Predicate> children;
};

// The predicate with every test of a column that `keep` rejects taken as true.
Predicate Restrict(const Predicate& predicate, const std::function<bool(std::size_t)>& keep);

// `values` are those of the columns from `first` on. A test of any other column may hold.
bool MayHold(const Predicate& predicate, std::size_t first, const std::vector<Value>& values);

}  // namespace skep
