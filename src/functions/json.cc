#include "functions/json.h"

#include <algorithm>
#include <cmath>

#include "base/byte_search.h"
#include "base/strings.h"
#include "types/utf8.h"
#include "types/value_text.h"

namespace skep {
namespace {

using Text = std::string_view;

constexpr int kMaxDepth = 1000;

constexpr std::size_t kMaxTextSize = INT32_MAX;

// Each of these gives the size of the token that `text` starts with, or 0.
[[gnu::always_inline]] inline std::size_t NumberSize(Text text) {
  std::size_t size = 0;
  const auto accept = [&](char choice) {
    const bool found = size < text.size() && text[size] == choice;
    size += found ? 1 : 0;
    return found;
  };
  const auto digits = [&] {
    const std::size_t start = size;
    while (size < text.size() && IsDigit(text[size])) {
      ++size;
    }
    return size > start;
  };
  accept('-');
  if ((!accept('0') && !digits()) || (accept('.') && !digits())) {
    return 0;
  }
  if (accept('e') || accept('E')) {
    if (!accept('+')) {
      accept('-');
    }
    return digits() ? size : 0;
  }
  return size;
}

std::size_t WordSize(Text text, bool non_finite) {
  if (text.starts_with("true") || text.starts_with("null")) {
    return 4;
  }
  if (text.starts_with("false")) {
    return 5;
  }
  for (const Text word : {"NaN", "Infinity", "-Infinity"}) {
    if (non_finite && text.starts_with(word)) {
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
  return {token.data() + 1, token.size() - 2};
}

}  // namespace

// It lives in registers: all of it is inlined into Add, and it does not recurse.
class JsonDocument::Parser {
 public:
  Parser(JsonDocument& document, Text text)
      : document_(document),
        text_(text.substr(0, kMaxTextSize)),
        tokens_(document.tokens_.data()),
        capacity_(document.tokens_.size()),
        count_(document.size_) {}

  std::size_t position() const { return at_; }
  std::size_t count() const { return count_; }

  [[gnu::always_inline]] bool TakeDocument() {
    while (true) {
      if (closer_ == '}' && !(Peek() == '"' && TakeString() && Accept(':'))) {
        return false;
      }
      if (const char first = Peek(); first == '{' || first == '[') {
        if (!Open(first)) {
          return false;
        }
        if (Peek() != closer_) {
          continue;
        }
      } else if (!(first == '"' ? TakeString() : TakeNumberOrWord())) {
        return false;
      }
      while (depth_ > 0 && !Accept(',')) {
        if (!Accept(closer_)) {
          return false;
        }
        Close();
      }
      if (depth_ == 0) {
        return true;
      }
    }
  }

 private:
  static char CloserOf(char opener) { return opener == '{' ? '}' : ']'; }

  // Skips white space. Gives 0 at the end.
  [[gnu::always_inline]] char Peek() {
    for (; at_ < text_.size(); ++at_) {
      const char c = text_[at_];
      if (c > ' ' || (c != ' ' && c != '\n' && c != '\t' && c != '\r')) [[likely]] {
        return c;
      }
    }
    return 0;
  }

  [[gnu::always_inline]] bool Accept(char c) {
    if ((at_ == text_.size() || text_[at_] != c) && Peek() != c) [[unlikely]] {
      return false;
    }
    ++at_;
    return true;
  }

  [[gnu::always_inline]] void Take(std::size_t size, bool has_escapes, std::size_t next) {
    if (count_ == capacity_) [[unlikely]] {
      capacity_ = 2 * capacity_ + 16;
      document_.tokens_.resize(capacity_);
      tokens_ = document_.tokens_.data();
    }
    tokens_[count_++] = {text_.data() + at_, static_cast<std::uint32_t>(size), has_escapes,
                         static_cast<std::uint32_t>(next)};
    at_ += size;
  }

  // The next quote or backslash. They are found for 64 bytes at once, which hold several strings.
  [[gnu::always_inline]] std::size_t FindSpecial(std::size_t from) {
    constexpr std::size_t kWindow = 64;
    const auto is_special = [](ByteBlock block) { return block.Equal('"') | block.Equal('\\'); };
    while (true) {
      if (from < window_end_) [[likely]] {
        if (const std::uint64_t rest = specials_ >> (from - window_end_) % kWindow) [[likely]] {
          return from + std::countr_zero(rest);
        }
        from = window_end_;
      }
      if (from >= text_.size()) {
        return Text::npos;
      }
      specials_ = 0;
      window_end_ = from + kWindow;
      if (window_end_ <= text_.size()) {
#pragma GCC unroll 4
        for (std::size_t i = 0; i < kWindow; i += ByteBlock::kSize) {
          specials_ |= std::uint64_t{is_special(ByteBlock(text_.data() + from + i))} << i;
        }
      } else {
        for (std::size_t i = 0; from + i < text_.size(); i += ByteBlock::kSize) {
          specials_ |= std::uint64_t{TestBlock(text_, from + i, is_special)} << i;
        }
      }
    }
  }

  [[gnu::always_inline]] bool TakeString() {
    bool has_escapes = false;
    for (std::size_t end = at_ + 1; (end = FindSpecial(end)) != Text::npos; end += 2) {
      if (text_[end] == '"') [[likely]] {
        Take(end + 1 - at_, has_escapes, count_ + 1);
        return true;
      }
      if (Text rest = text_.substr(end); rest.starts_with("\\u") && !TakeUnicodeEscape(rest)) {
        return false;
      }
      has_escapes = true;
    }
    return false;
  }

  [[gnu::always_inline]] bool TakeNumberOrWord() {
    const Text rest(text_.data() + at_, text_.size() - at_);
    std::size_t size = NumberSize(rest);
    if (size == 0) {
      size = WordSize(rest, document_.numbers_ == Numbers::kAlsoNonFinite);
    }
    Take(size, /*has_escapes=*/false, count_ + 1);
    return size > 0;
  }

  [[gnu::always_inline]] bool Open(char opener) {
    Take(1, /*has_escapes=*/false, open_);
    open_ = count_ - 1;
    closer_ = CloserOf(opener);
    return ++depth_ <= kMaxDepth;
  }

  [[gnu::always_inline]] void Close() {
    Token& token = tokens_[open_];
    open_ = token.next;
    token = {token.text, static_cast<std::uint32_t>(text_.data() + at_ - token.text), false,
             static_cast<std::uint32_t>(count_)};
    if (--depth_ > 0) {
      closer_ = CloserOf(tokens_[open_].text[0]);
    }
  }

  JsonDocument& document_;
  Text text_;
  std::size_t at_ = 0;
  std::uint64_t specials_ = 0;
  std::size_t window_end_ = 0;
  Token* tokens_;
  std::size_t capacity_;
  std::size_t count_;
  // Of the innermost array or object.
  std::size_t open_ = 0;
  char closer_ = 0;
  int depth_ = 0;
};

bool JsonDocument::Add(std::string_view text) {
  Parser parser(*this, text);
  if (!parser.TakeDocument()) {
    return false;
  }
  size_ = parser.count();
  rest_ = text.substr(parser.position());
  return true;
}

JsonDocument::Node JsonDocument::FindMember(Node node, std::string_view key) {
  Node found = node;
  const Node end = IsObject(node) ? After(node) : node;
  for (Node at = node + 1; at < end; at = After(at + 1)) {
    if (SameText(tokens_[at].has_escapes ? Unquoted(at, key_) : WithoutQuotes(Source(at)), key)) {
      found = at + 1;
    }
  }
  return found;
}

void JsonDocument::AppendElements(std::vector<Node>& out, Node array) const {
  for (Node at = array + 1; at < tokens_[array].next; at = tokens_[at].next) {
    out.push_back(at);
  }
}

void JsonDocument::Append(std::string& out, Node node, bool exact) const {
  const Text text = Source(node);
  if (IsObject(node) || IsArray(node)) {
    out += text[0];
    int count = 0;
    for (Node at = node + 1; at < tokens_[node].next; at = tokens_[at].next, ++count) {
      out += count == 0 ? "" : IsObject(node) && count % 2 == 1 ? ":" : ",";
      Append(out, at, exact);
    }
    out += IsObject(node) ? '}' : ']';
  } else if (tokens_[node].has_escapes) {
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
  if (!tokens_[node].has_escapes) {
    return text;
  }
  scratch.clear();
  AppendUnescaped(scratch, text);
  return scratch;
}

void JsonDocument::AppendText(std::string& out, Node node) const {
  std::string scratch;
  out += AsText(node, scratch);
}

std::string_view JsonDocument::AsText(Node node, std::string& scratch) const {
  if (IsString(node)) {
    return Unquoted(node, scratch);
  }
  if (std::ranges::all_of(Source(node), IsDigit)) {
    return Source(node);
  }
  scratch.clear();
  AppendJson(scratch, node);
  return scratch[0] == '"' ? WithoutQuotes(scratch) : scratch;  // A number too large for a double.
}

}  // namespace skep
