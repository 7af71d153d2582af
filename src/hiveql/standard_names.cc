#include "hiveql/standard_names.h"

#include <algorithm>

#include "base/strings.h"
#include "hiveql/lexer.h"
#include "hiveql/literal.h"
#include "hiveql/raw_command.h"

namespace skep {
namespace {

// Of the string or name that `text` starts with. Npos if it never closes.
std::size_t ClosingQuoteOffset(std::string_view text) {
  const char quote = text.front();
  for (std::size_t i = 1; i < text.size(); ++i) {
    const bool is_doubled = text[i] == quote && text.substr(i + 1).starts_with(quote);
    if (quote == '\'' ? text[i] == '\\' : is_doubled) {
      ++i;
    } else if (text[i] == quote) {
      return i;
    }
  }
  return std::string_view::npos;
}

}  // namespace

std::string BackQuoteStandardNames(std::string_view statement) {
  if (hiveql::IsRawCommand(statement.substr(hiveql::BlankLength(statement)))) {
    return std::string(statement);
  }
  std::string result;
  while (!statement.empty()) {
    const char first = statement.front();
    const bool is_quote = first == '"' || first == '\'' || first == '`';
    const std::size_t blanks = hiveql::BlankLength(statement);
    const std::size_t last = is_quote ? ClosingQuoteOffset(statement) : std::max(blanks, 1UL) - 1;
    if (last == std::string_view::npos || (blanks == 0 && statement.starts_with("/*"))) {
      break;  // The parser says what is never closed.
    }
    if (first == '"') {
      result += QuoteName(hiveql::UnquoteName(statement.substr(0, last + 1)));
    } else {
      result += statement.substr(0, last + 1);
    }
    statement.remove_prefix(last + 1);
  }
  return result.append(statement);
}

}  // namespace skep
