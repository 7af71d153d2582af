// A view's text for engines that would look for its tables in the reader's current database.
#pragma once

#include <string>
#include <string_view>

namespace skep {

// The query as it was written, but with `database` before each table that names none. Throws as
// ParseQuery does.
std::string QualifyTables(std::string_view query, std::string_view database);

}  // namespace skep
