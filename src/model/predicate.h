// A condition on a file's columns, simple enough to test against statistics.
#pragma once

#include <cstddef>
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

}  // namespace skep
