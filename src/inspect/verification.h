// Checking every byte of a table's files against their checksums.
#pragma once

#include <string>
#include <vector>

#include "inspect/census.h"

namespace skep {

// Files are in the order of the census.
struct Verification {
  std::vector<std::string> damage;             // A message for each damaged file, which names it.
  std::vector<std::string> without_checksums;  // Paths.
};

// Throws kUnsupported for a format that Skep cannot read.
Verification VerifyFiles(TableContext& context, const Census& census);

}  // namespace skep
