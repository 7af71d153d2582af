#pragma once

namespace skep {

// Whether every other owner of a shared pointer has let go, so that what it points to can be
// written again. `use_count` alone does not order that write after other threads' last reads.
// Dropping a copy does, and unlike a fence in a way that ThreadSanitizer follows.
template <typename SharedPointer>
bool IsSoleOwner(const SharedPointer& pointer) {
  return pointer.use_count() == 1 && SharedPointer(pointer).use_count() == 2;
}

}  // namespace skep
