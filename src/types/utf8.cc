#include "types/utf8.h"

#include <cstdint>
#include <cstring>

namespace skep {
namespace {

bool IsContinuation(char byte) {
  return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U;
}

std::size_t AsciiPrefixSize(std::string_view text) {
  std::size_t size = 0;
  for (; size + 8 <= text.size(); size += 8) {
    std::uint64_t word = 0;
    std::memcpy(&word, text.data() + size, 8);
    if ((word & 0x8080808080808080U) != 0) {
      break;
    }
  }
  while (size < text.size() && static_cast<unsigned char>(text[size]) < 0x80) {
    ++size;
  }
  return size;
}

// The size of the well-formed multi-byte sequence that `text` starts with, or 0.
std::size_t SequenceSize(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  const std::size_t size = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
  if (lead < 0xC2 || lead > 0xF4 || text.size() < size) {
    return 0;
  }
  for (std::size_t i = 1; i < size; ++i) {
    if (!IsContinuation(text[i])) {
      return 0;
    }
  }
  const auto second = static_cast<unsigned char>(text[1]);
  const bool overlong = (lead == 0xE0 && second < 0xA0) || (lead == 0xF0 && second < 0x90);
  const bool surrogate = lead == 0xED && second >= 0xA0;
  const bool too_high = lead == 0xF4 && second >= 0x90;
  return overlong || surrogate || too_high ? 0 : size;
}

}  // namespace

std::size_t CountCharacters(std::string_view text) {
  std::size_t count = 0;
  for (const char byte : text) {
    count += IsContinuation(byte) ? 0 : 1;
  }
  return count;
}

std::string_view FirstCharacters(std::string_view text, std::size_t count) {
  if (text.size() <= count) {
    return text;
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

bool IsAscii(std::string_view text) {
  return AsciiPrefixSize(text) == text.size();
}

bool IsValidUtf8(std::string_view text) {
  while (true) {
    text.remove_prefix(AsciiPrefixSize(text));
    if (text.empty()) {
      return true;
    }
    const std::size_t size = SequenceSize(text);
    if (size == 0) {
      return false;
    }
    text.remove_prefix(size);
  }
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
