// Errors as the person sees them.
#pragma once

#include <string>
#include <string_view>

#include "skep/error.h"
#include "skep/script.h"

namespace skep::cli {

// Names `file` unless it is empty, and shows the line with a caret if the error lies inside it.
std::string DescribeFailure(const Error& error, const ScriptStatement& statement,
                            std::string_view file);

}  // namespace skep::cli
