// SQL's own way to quote a name, which Hive 4 takes under hive.support.quoted.identifiers=standard.
#pragma once

#include <string>
#include <string_view>

namespace skep {

// The statement with `name` for each "name". So the text that a view or a constraint stores means
// the same under any setting. Commands such as SET stay as they are.
std::string BackQuoteStandardNames(std::string_view statement);

}  // namespace skep
