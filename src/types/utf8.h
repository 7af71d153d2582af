// Counting characters in text that is usually, but not always, UTF-8. A character starts at every
// byte that is not a continuation byte, as in Hive.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "skep/type.h"

namespace skep {

std::size_t CountCharacters(std::string_view text);
// The first `count` characters, or all if there are fewer.
std::string_view FirstCharacters(std::string_view text, std::size_t count);
std::string_view LastCharacters(std::string_view text, std::size_t count);
bool IsAscii(std::string_view text);
bool IsValidUtf8(std::string_view text);

// What a column of a text type keeps of `text`: VARCHAR and CHAR are cut to length, and CHAR loses
// its trailing spaces.
std::string_view FitText(std::string_view text, const Type& type);
// Appends a CHAR value with its padding.
void AppendPadded(std::string& out, std::string_view text, int length);

}  // namespace skep
