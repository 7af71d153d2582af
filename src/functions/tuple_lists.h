// (a, b) IN ((1, 2), ...), for a list too long to be spelled out with = and OR.
#pragma once

#include <vector>

#include "functions/function.h"

namespace skep {

// A function of the fields, with the result of those equalities: NULL if only NULL fields keep it
// from knowing. Each tuple is a list of values of these types, none of them NULL.
BoundFunction BindAmongTuples(const std::vector<Type>& types, std::vector<Value> tuples);

}  // namespace skep
