// Letter case, and the kinds of characters, as Java 8 has them. Bytes that are not UTF-8 pass
// through unchanged.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace skep {

inline bool IsAsciiLetter(std::int32_t code_point) {
  return (code_point | 0x20) >= 'a' && (code_point | 0x20) <= 'z';
}

// Copies ASCII text, changing the case of the 26 letters from `first_letter`, which is 'a' or 'A'.
void CopyFlippingCase(char* target, std::string_view ascii, char first_letter);

// These map one character to one.
std::int32_t SimpleUpperCase(std::int32_t code_point);
std::int32_t SimpleLowerCase(std::int32_t code_point);
std::int32_t SimpleTitleCase(std::int32_t code_point);
// These may change the length, and a sigma's form depends on its place in the word.
void AppendUpperCase(std::string& out, std::string_view text);
void AppendLowerCase(std::string& out, std::string_view text);
std::string JavaLowerCase(std::string_view text);

enum class CharacterKind { kUpper, kLower, kOtherLetter, kDigit, kSpace, kOther };
CharacterKind Classify(std::string_view character);

}  // namespace skep
