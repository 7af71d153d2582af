#include "hiveql/lexer.h"

#include <algorithm>
#include <array>
#include <string>

#include <fmt/format.h>

#include "types/utf8.h"

namespace skep::hiveql {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

// Longer ones first. The last three name the parts of nested types in DESCRIBE.
constexpr auto kLongSymbols = std::to_array<std::string_view>(
    {"<=>", "<=", ">=", "<>", "!=", "==", "||", "$elem$", "$key$", "$value$"});
constexpr std::string_view kShortSymbols = "()[],.:;=<>+-*/%&|^~!";

struct Lexeme {
  TokenKind kind;
  std::size_t length;
};

char CharAt(std::string_view text, std::size_t index) {
  return index < text.size() ? text[index] : '\0';
}

template <class Predicate>
std::size_t SkipWhile(std::string_view text, std::size_t index, Predicate predicate) {
  while (index < text.size() && predicate(text[index])) {
    ++index;
  }
  return index;
}

Lexeme ScanQuoted(std::string_view text) {
  const char quote = text.front();
  const bool is_name = quote == '`';
  for (std::size_t i = 1; i < text.size(); ++i) {
    const bool escapes = is_name ? text.substr(i, 2) == "``" : text[i] == '\\';
    if (escapes) {
      ++i;
    } else if (text[i] == quote) {
      return {is_name ? TokenKind::kQuotedName : TokenKind::kString, i + 1};
    }
  }
  return {TokenKind::kInvalid, text.size()};
}

// The longer reading wins, so 1e3 and 10L are numbers while 1e and 10Lx are names.
Lexeme ScanNumberOrWord(std::string_view text) {
  const std::size_t digits = SkipWhile(text, 0, IsDigit);
  std::size_t end = CharAt(text, digits) == '.' ? SkipWhile(text, digits + 1, IsDigit) : digits;
  if (CharAt(text, end) == 'e' || CharAt(text, end) == 'E') {
    const char sign = CharAt(text, end + 1);
    const std::size_t exponent = end + (sign == '+' || sign == '-' ? 2 : 1);
    if (IsDigit(CharAt(text, exponent))) {
      end = SkipWhile(text, exponent, IsDigit);
    }
  }
  const std::size_t word_end = SkipWhile(text, end, IsWordCharacter);
  const std::string suffix = ToLower(text.substr(end, word_end - end));
  const bool integer_suffix = suffix == "l" || suffix == "s" || suffix == "y";
  if (suffix.empty() || suffix == "d" || suffix == "bd" || (integer_suffix && end == digits)) {
    return {TokenKind::kNumber, word_end};
  }
  if (SkipWhile(text, 0, IsWordCharacter) == word_end) {
    return {TokenKind::kWord, word_end};
  }
  return {TokenKind::kNumber, end};
}

Lexeme ScanCharsetOrWord(std::string_view text) {
  constexpr std::size_t kLongestCharset = 24;
  const std::size_t end = SkipWhile(text.substr(0, kLongestCharset), 0,
                                    [](char c) { return IsWordCharacter(c) || c == '-'; });
  const std::string_view after = text.substr(SkipWhile(text, end, IsSpace));
  const bool literal_follows =
      after.starts_with('\'') || after.starts_with('"') || after.starts_with("0x");
  if (literal_follows && text[end - 1] != '-') {
    return {TokenKind::kCharset, end};
  }
  return {TokenKind::kWord, SkipWhile(text, 0, IsWordCharacter)};
}

Lexeme ScanSymbol(std::string_view text) {
  if (text.starts_with("/*")) {
    return {TokenKind::kInvalid, text.size()};
  }
  if (text.starts_with("${")) {
    const std::size_t end = text.find_first_of("}\n");
    return {TokenKind::kInvalid, end == kNowhere ? text.size() : end + (text[end] == '}' ? 1 : 0)};
  }
  for (const std::string_view symbol : kLongSymbols) {
    if (text.front() == symbol.front() && EqualsIgnoreCase(text.substr(0, symbol.size()), symbol)) {
      return {TokenKind::kSymbol, symbol.size()};
    }
  }
  if (kShortSymbols.find(text.front()) != kNowhere) {
    return {TokenKind::kSymbol, 1};
  }
  return {TokenKind::kInvalid, SkipWhile(text, 1, [](char c) { return (c & 0xC0) == 0x80; })};
}

// `previous` is the byte before, which tells the number ".5" from the name in "db.5th".
Lexeme Scan(std::string_view text, char previous) {
  const char first = text.front();
  if (first == '\'' || first == '"' || first == '`') {
    return ScanQuoted(text);
  }
  const bool after_name = IsWordCharacter(previous) || previous == '`';
  if (IsDigit(first) || (first == '.' && IsDigit(CharAt(text, 1)) && !after_name)) {
    return ScanNumberOrWord(text);
  }
  if (first == '_') {
    return ScanCharsetOrWord(text);
  }
  if (IsWordCharacter(first)) {
    return {TokenKind::kWord, SkipWhile(text, 0, IsWordCharacter)};
  }
  return ScanSymbol(text);
}

void PairParentheses(std::vector<Token>& tokens) {
  std::vector<std::size_t> open;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i].text == "(") {
      tokens[i].closer = tokens.size() - 1;
      open.push_back(i);
    } else if (tokens[i].text == ")" && !open.empty()) {
      tokens[open.back()].closer = i;
      open.pop_back();
    }
  }
}

Error DescribeCharacter(std::string_view character) {
  const auto error = [](const std::string& message, const char* hint) {
    return Error(ErrorCode::kSyntax, message, hint);
  };
  if (!IsValidUtf8(character)) {
    return error(fmt::format("found the byte 0x{:02X}, which is not UTF-8", character[0] & 0xFF),
                 "Save the script as UTF-8.");
  }
  const std::int32_t code = CodePointOf(character).value();
  if ((code >= 0x2018 && code <= 0x201F) || code == 0xB4 || code == 0x2032 || code == 0x2033) {
    return error(fmt::format("found the typographic quote {}", character),
                 "Replace it with a straight quote, ' or \". Web pages and word processors often "
                 "curl them.");
  }
  if (code == 0xA0 || code == 0x2007 || code == 0x202F) {
    return error(fmt::format("found a non-breaking space (U+{:04X})", code),
                 "Replace it with an ordinary space. Text copied from a web page often has them.");
  }
  if ((code >= 0x2010 && code <= 0x2015) || code == 0x2212) {
    return error(fmt::format("found the typographic dash {}", character),
                 "Replace it with a minus sign, or with two to start a comment.");
  }
  if (code < 0x20 || (code >= 0x7F && code < 0xA0) || (code >= 0x2000 && code <= 0x200F) ||
      code == 0x3000 || code == 0xFEFF) {
    return error(fmt::format("found the invisible character U+{:04X}", code),
                 "Delete it, or replace it with an ordinary space.");
  }
  return error(fmt::format("found the unexpected character '{}'", character),
               "A name that holds it needs back quotes, and a string needs quotes.");
}

Error DescribeInvalidText(std::string_view text) {
  if (text.starts_with('\'') || text.starts_with('"')) {
    return {ErrorCode::kSyntax, "this string has no closing quote",
            fmt::format("End it with {0}. A quote inside a string is written \\{0}, and a "
                        "backslash \\\\.",
                        text.front())};
  }
  if (text.starts_with('`')) {
    return {ErrorCode::kSyntax, "this name has no closing back quote", "End it with `."};
  }
  if (text.starts_with("/*")) {
    return {ErrorCode::kSyntax, "this comment is never closed", "End it with */."};
  }
  if (text.starts_with("${")) {
    return {ErrorCode::kSyntax, fmt::format("the variable {} has no value", text),
            "Define it with --hivevar name=value or SET hivevar:name=value. A setting is read "
            "with ${hiveconf:name}."};
  }
  return DescribeCharacter(text);
}

}  // namespace

Position Advance(Position position, std::string_view text) {
  for (const char c : text) {
    if (c == '\n') {
      position = {position.line + 1, 1};
    } else if ((c & 0xC0) != 0x80) {
      ++position.column;
    }
  }
  return position;
}

std::size_t BlankLength(std::string_view text) {
  std::size_t length = 0;
  while (true) {
    length = SkipWhile(text, length, IsSpace);
    const std::string_view rest = text.substr(length);
    if (rest.starts_with("--")) {
      length += std::min(rest.find_first_of("\r\n"), rest.size());
      continue;
    }
    const std::size_t close = rest.starts_with("/*") ? rest.find("*/", 2) : kNowhere;
    if (close == kNowhere) {
      return length;
    }
    length += close + 2;
  }
}

void CheckStatementSize(std::size_t size, Position start) {
  if (size > kMaxStatementSize) {
    throw Error(ErrorCode::kLimitExceeded,
                "the statement is longer than " + FormatBytes(kMaxStatementSize),
                "Look for a quote that is never closed. Many rows are better loaded from a file.")
        .At(start);
  }
}

std::vector<Token> Tokenize(std::string_view text, Position start) {
  std::vector<Token> tokens;
  std::size_t offset = 0;
  Position position = start;
  while (true) {
    const std::size_t blank = BlankLength(text.substr(offset));
    if (offset + blank == text.size()) {
      break;
    }
    position = Advance(position, text.substr(offset, blank));
    offset += blank;
    const Lexeme lexeme = Scan(text.substr(offset), offset > 0 ? text[offset - 1] : ' ');
    tokens.push_back({lexeme.kind, text.substr(offset, lexeme.length), position});
    position = Advance(position, tokens.back().text);
    offset += lexeme.length;
  }
  tokens.push_back({TokenKind::kEnd, text.substr(offset, 0), position});
  PairParentheses(tokens);
  return tokens;
}

Error DescribeInvalid(const Token& token) {
  return DescribeInvalidText(token.text).At(token.position);
}

}  // namespace skep::hiveql
