#include "functions/json.h"

#include <cmath>

#include "types/utf8.h"
#include "types/value_text.h"

namespace skep {
namespace {

using Text = std::string_view;

constexpr int kMaxDepth = 1000;

// Each of these gives the size of the token that `text` starts with, or 0.
std::size_t StringSize(Text text) {
  for (std::size_t i = 1; i < text.size(); ++i) {
    if (text[i] == '"') {
      return i + 1;
    }
    if (text[i] == '\\') {
      if (Text rest = text.substr(i); rest.starts_with("\\u") && !TakeUnicodeEscape(rest)) {
        return 0;
      }
      ++i;
    }
  }
  return 0;
}

std::size_t NumberSize(Text text) {
  std::size_t size = 0;
  const auto accept = [&](Text choices) {
    const bool found = size < text.size() && choices.find(text[size]) != Text::npos;
    size += found ? 1 : 0;
    return found;
  };
  const auto digits = [&] {
    const std::size_t start = size;
    while (size < text.size() && text[size] >= '0' && text[size] <= '9') {
      ++size;
    }
    return size > start;
  };
  accept("-");
  if ((!accept("0") && !digits()) || (accept(".") && !digits())) {
    return 0;
  }
  if (accept("eE")) {
    accept("+-");
    return digits() ? size : 0;
  }
  return size;
}

std::size_t WordSize(Text text, bool non_finite) {
  for (const Text word : {"true", "false", "null", "NaN", "Infinity", "-Infinity"}) {
    if (text.starts_with(word) && (non_finite || word[0] >= 'a')) {
      return word.size();
    }
  }
  return 0;
}

void AppendUnescaped(std::string& out, Text text) {
  constexpr Text kLetters = "bfnrt";
  constexpr Text kControls = "\b\f\n\r\t";
  for (std::size_t at = 0; (at = text.find('\\')) != Text::npos;) {
    out += text.substr(0, at);
    text.remove_prefix(at);
    if (const std::optional<std::int32_t> code_point = TakeUnicodeEscape(text)) {
      AppendCodePoint(out, *code_point);
    } else {
      const std::size_t index = kLetters.find(text[1]);
      out += index != Text::npos ? kControls[index] : text[1];
      text.remove_prefix(2);
    }
  }
  out += text;
}

Text WithoutQuotes(Text token) {
  return token.substr(1, token.size() - 2);
}

}  // namespace

bool JsonDocument::Parse(std::string_view text) {
  rest_ = text;
  tokens_.clear();
  return ParseValue(0);
}

// Skips white space first.
bool JsonDocument::Accept(char c) {
  while (!rest_.empty() &&
         (rest_[0] == ' ' || rest_[0] == '\n' || rest_[0] == '\t' || rest_[0] == '\r')) {
    rest_.remove_prefix(1);
  }
  const bool found = rest_.starts_with(c);
  rest_.remove_prefix(found ? 1 : 0);
  return found;
}

bool JsonDocument::ParseValue(int depth) {
  const Node node = tokens_.size();
  const bool is_object = Accept('{');
  if (is_object || Accept('[')) {
    const char* const begin = rest_.data() - 1;
    tokens_.emplace_back();
    const bool ok = depth < kMaxDepth && ParseItems(is_object ? '}' : ']', depth + 1);
    tokens_[node] = {{begin, rest_.data()}, tokens_.size()};
    return ok;
  }
  std::size_t size = rest_.starts_with('"') ? StringSize(rest_) : NumberSize(rest_);
  if (size == 0) {
    size = WordSize(rest_, numbers_ == Numbers::kAlsoNonFinite);
  }
  tokens_.push_back({rest_.substr(0, size), node + 1});
  rest_.remove_prefix(size);
  return size > 0;
}

bool JsonDocument::ParseItems(char closer, int depth) {
  if (Accept(closer)) {
    return true;
  }
  do {
    const Node key = tokens_.size();
    if (closer == '}' && !(ParseValue(depth) && tokens_[key].text[0] == '"' && Accept(':'))) {
      return false;
    }
    if (!ParseValue(depth)) {
      return false;
    }
  } while (Accept(','));
  return Accept(closer);
}

std::optional<JsonDocument::Node> JsonDocument::Member(Node node, std::string_view key) {
  std::optional<Node> found;
  for (Node at = node + 1; IsObject(node) && at < tokens_[node].next; at = tokens_[at + 1].next) {
    Text name = WithoutQuotes(tokens_[at].text);
    if (name.size() >= key.size() && name.find('\\') != Text::npos) {
      key_.clear();
      AppendUnescaped(key_, name);
      name = key_;
    }
    found = name == key ? at + 1 : found;
  }
  return found;
}

void JsonDocument::AppendElements(std::vector<Node>& out, Node array) const {
  for (Node at = array + 1; at < tokens_[array].next; at = tokens_[at].next) {
    out.push_back(at);
  }
}

void JsonDocument::Append(std::string& out, Node node, bool exact) const {
  const Text text = tokens_[node].text;
  if (IsObject(node) || IsArray(node)) {
    out += text[0];
    int count = 0;
    for (Node at = node + 1; at < tokens_[node].next; at = tokens_[at].next, ++count) {
      out += count == 0 ? "" : IsObject(node) && count % 2 == 1 ? ":" : ",";
      Append(out, at, exact);
    }
    out += IsObject(node) ? '}' : ']';
  } else if (text[0] == '"' && text.find('\\') != Text::npos) {
    std::string plain;
    AppendUnescaped(plain, WithoutQuotes(text));
    const std::size_t start = out.size();
    AppendJsonString(out, plain);
    // Hive's library writes the last digit of \u001F as a capital.
    for (std::size_t at = start; !exact && (at = out.find('\\', at)) != Text::npos; at += 2) {
      if (out[at + 1] == 'u' && out[at + 5] >= 'a') {
        out[at + 5] -= 'a' - 'A';
      }
    }
  } else if (!exact && text[0] != '"' && text[0] <= '9' &&
             text.find_first_of(".eE") != Text::npos) {
    const double value = *ParseDouble(text);
    out += std::isinf(value) ? "\"" : "";
    AppendDouble(out, value);
    out += std::isinf(value) ? "\"" : "";
  } else {
    out += !exact && text == "-0" ? "0" : text;
  }
}

std::string_view JsonDocument::Unquoted(Node node, std::string& scratch) const {
  const std::string_view text = IsString(node) ? WithoutQuotes(Source(node)) : Source(node);
  if (!IsString(node) || text.find('\\') == std::string_view::npos) {
    return text;
  }
  scratch.clear();
  AppendUnescaped(scratch, text);
  return scratch;
}

void JsonDocument::AppendText(std::string& out, Node node) const {
  if (tokens_[node].text[0] == '"') {
    AppendUnescaped(out, WithoutQuotes(tokens_[node].text));
  } else {
    const std::size_t start = out.size();
    AppendJson(out, node);
    if (out[start] == '"') {  // A number too large for a double.
      out.pop_back();
      out.erase(start, 1);
    }
  }
}

}  // namespace skep
