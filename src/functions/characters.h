// Stepping through text one character at a time. Bytes that are not UTF-8 pass through unchanged.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace skep {

// Removes the first character from `text`, which must not be empty.
std::string_view TakeCharacter(std::string_view& text);

// Nullopt if the character is not well-formed.
std::optional<std::int32_t> CodePointOf(std::string_view character);
void AppendCodePoint(std::string& out, std::int32_t code_point);

inline constexpr std::int32_t kFirstSurrogate = 0xD800;
inline constexpr std::int32_t kFirstLowSurrogate = 0xDC00;
inline constexpr std::int32_t kLastSurrogate = 0xDFFF;
// The character that two UTF-16 code units stand for, if they are a pair.
std::optional<std::int32_t> JoinSurrogates(std::int32_t high, std::int32_t low);

// Letter case is Java 8's. These map one character to one.
std::int32_t SimpleUpperCase(std::int32_t code_point);
std::int32_t SimpleLowerCase(std::int32_t code_point);
std::int32_t SimpleTitleCase(std::int32_t code_point);
// These may change the length, and a sigma's form depends on its place in the word.
void AppendUpperCase(std::string& out, std::string_view text);
void AppendLowerCase(std::string& out, std::string_view text);

enum class CharacterClass { kUpper, kLower, kOtherLetter, kDigit, kSpace, kOther };
CharacterClass Classify(std::string_view character);

// Throws kLimitExceeded if no string can be so long.
void RequireTextSize(std::string_view function, std::int64_t bytes);

}  // namespace skep
