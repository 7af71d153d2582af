// What `skep attach --all` prints.
#pragma once

#include <string>
#include <vector>

#include "skep/import.h"

namespace skep::cli {

// Throws if there is nothing in it.
std::string AttachReport(const std::vector<FoundTable>& found, const std::string& location);

}  // namespace skep::cli
