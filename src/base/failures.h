// Turning whatever was thrown into an Error.
#pragma once

#include "skep/error.h"

namespace skep {

// The exception that is being handled, of whatever type.
Error CurrentError();

// Calls `work`, and lets nothing but an Error out of it.
template <class Work>
decltype(auto) ThrowingOnlyErrors(const Work& work) {
  try {
    return work();
  } catch (...) {
    throw CurrentError();
  }
}

}  // namespace skep
