#include "functions/xml_paths.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/strings.h"
#include "functions/letters.h"
#include "skep/error.h"
#include "types/utf8.h"

namespace skep {
namespace {

constexpr std::size_t kAsciiCount = 128;

bool StartsXmlName(char c) {
  return static_cast<unsigned char>(c) >= kAsciiCount || c == '_' || IsAsciiLetter(c);
}

std::size_t XmlNameSize(std::string_view text) {
  const auto continues = [](char c) {
    return StartsXmlName(c) || IsDigit(c) || c == '-' || c == '.';
  };
  return std::ranges::find_if_not(text, continues) - text.begin();
}

// Whether a name between these two makes up a path such as //b, which Hive matches with its prefix.
bool IsWholeSearch(std::string_view before, std::string_view after) {
  if (!before.ends_with("//") || after.starts_with('/') || after.starts_with('[')) {
    return false;
  }
  before.remove_suffix(before.ends_with(".//") ? 3 : 2);
  return before.empty() || std::string_view(" (|,=<>[+").find(before.back()) != before.npos;
}

// In document order, without recursion, since documents can be deep.
pugi::xml_node NextXmlNode(pugi::xml_node node) {
  if (!node.first_child().empty()) {
    return node.first_child();
  }
  while (!node.empty() && node.next_sibling().empty()) {
    node = node.parent();
  }
  return node.next_sibling();
}

}  // namespace

// By XPath's rules a name or '*' after an operand is an operator, and a name before '(' or "::" is
// a function or an axis.
std::string MatchLocalNames(std::string_view path) {
  std::string out;
  for (bool after_operand = false; !path.empty();) {
    const char first = path[0];
    std::size_t size = 1;
    if (first == '"' || first == '\'') {
      size = std::min(path.find(first, 1), path.size() - 1) + 1;
      after_operand = true;
    } else if (StartsXmlName(first)) {
      size = XmlNameSize(path);
      const std::string_view next = Trim(path.substr(size));
      const bool has_prefix = out.ends_with(':') && !out.ends_with("::");
      const bool is_test = !after_operand && !next.starts_with('(') && !next.starts_with(':');
      after_operand = is_test;
      if (is_test && !has_prefix && !IsWholeSearch(out, next)) {
        out += fmt::format("*[local-name()='{}']", path.substr(0, size));
        path.remove_prefix(size);
        continue;
      }
    } else if (first == '*') {
      after_operand = !after_operand;
    } else if (static_cast<unsigned char>(first) > ' ') {
      after_operand = IsDigit(first) || first == '.' || first == ')' || first == ']';
    }
    out += path.substr(0, size);
    path.remove_prefix(size);
  }
  return out;
}

void JoinTextNodes(pugi::xml_document& document) {
  const auto is_text = [](pugi::xml_node node) {
    return node.type() == pugi::node_pcdata || node.type() == pugi::node_cdata;
  };
  for (pugi::xml_node node = document; !node.empty(); node = NextXmlNode(node)) {
    if (is_text(node) && is_text(node.next_sibling())) {
      std::string text = node.value();
      while (is_text(node.next_sibling())) {
        text += node.next_sibling().value();
        node.parent().remove_child(node.next_sibling());
      }
      node.set_value(text.c_str());
    }
  }
}

bool ByteAlphabet::IsNeededBy(std::string_view path) {
  for (std::size_t open = 0; (open = path.find('(', open + 1)) != std::string_view::npos;) {
    const std::string_view before = Trim(path.substr(0, open));
    if (before.ends_with("substring") || before.ends_with("string-length") ||
        before.ends_with("translate")) {
      return true;
    }
  }
  return false;
}

std::string ByteAlphabet::Encode(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const std::string_view character = TakeCharacter(text);
    if (character.size() == 1 && static_cast<unsigned char>(character[0]) < kAsciiCount) {
      out += character;
      continue;
    }
    const std::size_t place = std::ranges::find(characters_, character) - characters_.begin();
    if (place == kAsciiCount) {
      throw Error(ErrorCode::kLimitExceeded,
                  "XPath's substring, string-length and translate take documents with at most 128 "
                  "different characters beyond ASCII",
                  "Select the text with the path, and apply substr, length or translate to that.");
    }
    if (place == characters_.size()) {
      characters_.emplace_back(character);
    }
    out += static_cast<char>(kAsciiCount + place);
  }
  return out;
}

void ByteAlphabet::Encode(pugi::xml_document& document) {
  const auto encode = [&](auto part) {
    part.set_name(Encode(part.name()).c_str());
    part.set_value(Encode(part.value()).c_str());
  };
  for (pugi::xml_node node = document; !node.empty(); node = NextXmlNode(node)) {
    encode(node);
    std::ranges::for_each(node.attributes(), encode);
  }
}

std::string ByteAlphabet::Decode(std::string_view text) const {
  if (characters_.empty()) {
    return std::string(text);
  }
  std::string out;
  for (const char byte : text) {
    const std::size_t code = static_cast<unsigned char>(byte);
    out += code < kAsciiCount ? std::string_view(&byte, 1) : characters_[code - kAsciiCount];
  }
  return out;
}

}  // namespace skep
