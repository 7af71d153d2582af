// Making an external table for a tree of files that has none.
#pragma once

#include <string>

#include "session/statement.h"

namespace skep {

// As Session::Attach.
std::string Attach(Statement& statement, const std::string& location, const std::string& name,
                   const ImportOptions& text);

}  // namespace skep
