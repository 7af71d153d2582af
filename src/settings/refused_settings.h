// Settings and table properties that decide where rows are stored or who can read them, and that
// Skep cannot obey. To ignore one would lose or expose data, so each is an error.
#pragma once

#include <string>
#include <string_view>

#include "settings/settings.h"

namespace skep {

// Throws kUnsupported if it is such a setting, unless the value asks for what Skep does anyway.
void RefuseUnobeyedSetting(const std::string& key, const std::string& value);
bool IsRefusedForSomeValue(std::string_view key);

// Throws kUnsupported if a table's properties ask for its new files to be encrypted or masked.
void RefuseEncryptedWrite(std::string_view table, const Properties& properties);

}  // namespace skep
