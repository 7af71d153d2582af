// HiveQL text to tokens. Comments and hints are dropped.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "base/strings.h"
#include "skep/error.h"

namespace skep::hiveql {

// Once its variables are substituted, too.
inline constexpr std::size_t kMaxStatementSize = std::size_t{64} << 20;

// Throws kLimitExceeded if a statement of `size` bytes is too long.
void CheckStatementSize(std::size_t size, Position start);

enum class TokenKind : std::uint8_t {
  kWord,  // A keyword or a name. It may start with a digit.
  kQuotedName,
  kString,
  kNumber,
  kCharset,  // The "_UTF-8" before a string or a hexadecimal word.
  kSymbol,
  kInvalid,  // No rule of the grammar takes it; DescribeInvalid says what is wrong.
  kEnd,
};

struct Token {
  TokenKind kind = TokenKind::kEnd;
  std::string_view text;  // As written, quotes included.
  Position position;
  std::size_t closer = 0;  // For "(": the index of its ")", or else of the last token.
};

// Never fails. The last token is kEnd.
std::vector<Token> Tokenize(std::string_view text, Position start);

Error DescribeInvalid(const Token& token);

inline bool IsSpace(char c) {
  return c == ' ' || (c >= '\t' && c <= '\r');
}

// The place just after `text`, which begins at `position`.
Position Advance(Position position, std::string_view text);

// The bytes of white space and complete comments that `text` starts with.
std::size_t BlankLength(std::string_view text);

}  // namespace skep::hiveql
