// What the text of a literal means. Errors have no position.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "hiveql/ast_expression.h"

namespace skep::hiveql {

// `quoted` is a string token, with its quotes.
std::string UnescapeString(std::string_view quoted);

// `quoted` is a name with its quotes, in which a doubled quote stands for one.
std::string UnquoteName(std::string_view quoted);

// `text` is a number token in lower case.
ast::Literal NumberLiteral(std::string_view text);

// `digits` come after "0x".
std::string DecodeHex(std::string_view digits);
// To UTF-8. `charset` is in lower case, without the underscore that introduces it.
std::string DecodeCharset(std::string_view charset, std::string_view bytes);

ast::Literal DateLiteral(std::string_view text);
ast::Literal TimestampLiteral(std::string_view text);
// `unit` is as in the name internal_interval_<unit>. Nullopt if `text` is no amount of that unit.
std::optional<ast::Literal> IntervalLiteral(std::string_view text, std::string_view unit);

}  // namespace skep::hiveql
