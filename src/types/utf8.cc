#include "types/utf8.h"

#include <simdjson.h>

#include <algorithm>
#include <charconv>

#include <utf8proc.h>

#include "base/byte_search.h"

namespace skep {
namespace {

bool IsContinuation(char byte) {
  return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U;
}

[[gnu::always_inline]] inline std::size_t AsciiPrefixSize(std::string_view text) {
  const auto beyond_ascii = [](ByteBlock block) { return block.BeyondAscii(); };
  return std::min(text.size(), FindFirst(text, 0, beyond_ascii));
}

// The size of the well-formed character that `text` starts with. Negative if there is none.
std::ptrdiff_t DecodeFirst(std::string_view text, std::int32_t& code_point) {
  return utf8proc_iterate(reinterpret_cast<const std::uint8_t*>(text.data()), std::ssize(text),
                          &code_point);
}

constexpr std::size_t kEscapeSize = 6;

std::optional<std::int32_t> EscapedCodeUnit(std::string_view text) {
  std::uint16_t unit = 0;
  if (!text.starts_with("\\u") || text.size() < kEscapeSize ||
      std::from_chars(&text[2], text.data() + kEscapeSize, unit, 16).ptr !=
          text.data() + kEscapeSize) {
    return std::nullopt;
  }
  return unit;
}

}  // namespace

std::size_t CountCharacters(std::string_view text) {
  std::size_t count = AsciiPrefixSize(text);
  text.remove_prefix(count);
  constexpr std::uint64_t kOnes = 0x0101010101010101;
  for (; text.size() >= sizeof kOnes; text.remove_prefix(sizeof kOnes)) {
    const auto word = LoadWord<std::uint64_t>(text.data());
    const std::uint64_t starts = (~word >> 7 | word >> 6) & kOnes;
    count += starts * kOnes >> 56;
  }
  for (const char byte : text) {
    count += IsContinuation(byte) ? 0 : 1;
  }
  return count;
}

std::string_view FirstCharacters(std::string_view text, std::size_t count) {
  if (text.size() <= count) {
    return text;
  }
  if (count > 1 && AsciiPrefixSize({text.data(), count + 1}) > count) {
    return {text.data(), count};
  }
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (!IsContinuation(text[i]) && count-- == 0) {
      return text.substr(0, i);
    }
  }
  return text;
}

std::string_view LastCharacters(std::string_view text, std::size_t count) {
  std::size_t start = text.size();
  while (start > 0 && count > 0) {
    count -= IsContinuation(text[--start]) ? 0 : 1;
  }
  return text.substr(start);
}

std::string_view TakeCharacter(std::string_view& text) {
  const std::string_view character = FirstCharacters(text, 1);
  text.remove_prefix(character.size());
  return character;
}

bool IsAscii(std::string_view text) {
  return AsciiPrefixSize(text) == text.size();
}

bool IsValidUtf8(std::string_view text) {
  // Most values are short and ASCII, and simdjson takes a while to start.
  constexpr std::size_t kShort = 128;
  return (text.size() < kShort && IsAscii(text)) || simdjson::validate_utf8(text);
}

std::string AsValidUtf8(std::string text) {
  if (IsValidUtf8(text)) {
    return text;
  }
  std::string valid;
  std::int32_t code_point = 0;
  for (std::string_view rest = text; !rest.empty();) {
    const std::ptrdiff_t size = DecodeFirst(rest, code_point);
    valid += size > 0 ? rest.substr(0, size) : kReplacementCharacter;
    rest.remove_prefix(size > 0 ? size : 1);
  }
  return valid;
}

std::optional<std::int32_t> CodePointOf(std::string_view character) {
  std::int32_t code_point = 0;
  const std::ptrdiff_t size = DecodeFirst(character, code_point);
  return size == std::ssize(character) ? std::optional(code_point) : std::nullopt;
}

void AppendCodePoint(std::string& out, std::int32_t code_point) {
  const bool is_surrogate = code_point >= kFirstSurrogate && code_point <= kLastSurrogate;
  std::uint8_t bytes[4];
  out.append(bytes, bytes + utf8proc_encode_char(is_surrogate ? '?' : code_point, bytes));
}

void AppendFromLatin1(std::string& out, std::string_view bytes) {
  for (const unsigned char byte : bytes) {
    AppendCodePoint(out, byte);
  }
}

std::optional<std::int32_t> JoinSurrogates(std::int32_t high, std::int32_t low) {
  if ((high & ~0x3FF) != kFirstSurrogate || (low & ~0x3FF) != kFirstLowSurrogate) {
    return std::nullopt;
  }
  return 0x10000 + ((high & 0x3FF) << 10 | (low & 0x3FF));
}

std::optional<std::int32_t> TakeUnicodeEscape(std::string_view& text) {
  const std::optional<std::int32_t> unit = EscapedCodeUnit(text);
  if (!unit) {
    return std::nullopt;
  }
  const auto pair = JoinSurrogates(*unit, EscapedCodeUnit(text.substr(kEscapeSize)).value_or(0));
  text.remove_prefix(pair ? 2 * kEscapeSize : kEscapeSize);
  return pair ? pair : unit;
}

std::string_view FitText(std::string_view text, const Type& type) {
  if (type.kind() != TypeKind::kVarchar && type.kind() != TypeKind::kChar) {
    return text;
  }
  text = FirstCharacters(text, type.length());
  while (type.kind() == TypeKind::kChar && text.ends_with(' ')) {
    text.remove_suffix(1);
  }
  return text;
}

void AppendPadded(std::string& out, std::string_view text, int length) {
  out += text;
  const std::size_t characters = CountCharacters(text);
  if (characters < static_cast<std::size_t>(length)) {
    out.append(length - characters, ' ');
  }
}

}  // namespace skep
