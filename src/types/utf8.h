// The characters of text that is usually, but not always, UTF-8. A character starts at every byte
// that is not a continuation byte, as in Hive.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "skep/type.h"

namespace skep {

inline constexpr std::string_view kByteOrderMark = "\uFEFF";
inline constexpr std::string_view kReplacementCharacter = "\uFFFD";

std::size_t CountCharacters(std::string_view text);
// The first `count` characters, or all if there are fewer.
std::string_view FirstCharacters(std::string_view text, std::size_t count);
std::string_view LastCharacters(std::string_view text, std::size_t count);
// Removes the first character from `text`, which must not be empty.
std::string_view TakeCharacter(std::string_view& text);

bool IsAscii(std::string_view text);
bool IsValidUtf8(std::string_view text);
// With U+FFFD for each byte that is no part of a well-formed character.
std::string AsValidUtf8(std::string text);

// Nullopt if the character is not well-formed.
std::optional<std::int32_t> CodePointOf(std::string_view character);
// Half of a surrogate pair becomes '?', as in Java.
void AppendCodePoint(std::string& out, std::int32_t code_point);
void AppendFromLatin1(std::string& out, std::string_view bytes);

inline constexpr std::int32_t kFirstSurrogate = 0xD800;
inline constexpr std::int32_t kFirstLowSurrogate = 0xDC00;
inline constexpr std::int32_t kLastSurrogate = 0xDFFF;
// The character that two UTF-16 code units stand for, if they are a pair.
std::optional<std::int32_t> JoinSurrogates(std::int32_t high, std::int32_t low);
// Removes an escape such as \u00E9 from the start of `text`, or two that are a surrogate pair.
std::optional<std::int32_t> TakeUnicodeEscape(std::string_view& text);

// What a column of a text type keeps of `text`: VARCHAR and CHAR are cut to length, and CHAR loses
// its trailing spaces.
std::string_view FitText(std::string_view text, const Type& type);
// Appends a CHAR value with its padding.
void AppendPadded(std::string& out, std::string_view text, int length);

}  // namespace skep
