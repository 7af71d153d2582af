// Making one function of two.
#pragma once

#include "functions/function.h"

namespace skep {

// `second`, of one argument, applied to the result of `first`.
BoundFunction Chain(BoundFunction first, const BoundFunction& second);

}  // namespace skep
