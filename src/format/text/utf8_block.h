// Checking much text at once.
#pragma once

#include <string_view>

namespace skep::text {

// As IsValidUtf8, at many bytes a cycle.
bool IsUtf8Block(std::string_view text);

}  // namespace skep::text
