// The words that cannot be names. Hive reserves many more, such as "date" and "user"; Skep takes
// those as names, since nothing is ambiguous. All words here are in lower case.
#pragma once

#include <string_view>

namespace skep::hiveql {

// Is a name only in back quotes, or after a dot.
bool IsReserved(std::string_view word);

// May be a name, but is an alias only after AS, because it can also go on with the statement.
bool ContinuesStatement(std::string_view word);

}  // namespace skep::hiveql
