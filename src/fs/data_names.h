// Which files of a directory hold no rows, beyond those whose names are hidden.
#pragma once

#include <string_view>

namespace skep {

// `hadoop fs -put` and `-cp` add this to a file's name until it is whole.
inline constexpr std::string_view kCopyingSuffix = "._COPYING_";

inline bool IsUnfinishedCopy(std::string_view file) {
  return file.ends_with(kCopyingSuffix);
}

}  // namespace skep
