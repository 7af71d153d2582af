#include "skep/parameters.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/failures.h"
#include "base/strings.h"
#include "hiveql/lexer.h"
#include "types/decimal.h"
#include "types/value_text.h"

namespace skep {
namespace {

std::string LiteralOf(const Parameter& parameter);

std::string CallWithParts(std::string_view function, const Parameter& parameter) {
  std::vector<std::string> parts(parameter.parts.size());
  std::ranges::transform(parameter.parts, parts.begin(), LiteralOf);
  return fmt::format("{}({})", function, Join(parts, ", "));
}

std::string LiteralOf(const Parameter& parameter) {
  const std::string& text = parameter.text;
  const auto require = [&](bool valid) {
    if (!valid) {
      throw Error(ErrorCode::kInvalid, fmt::format("the parameter {} is no valid {}",
                                                   QuoteString(text), KindName(parameter.kind)));
    }
  };
  const auto cast = [&](const Type& type) {
    return fmt::format("CAST({} AS {})", QuoteString(text), type.ToString());
  };
  switch (parameter.kind) {
    case TypeKind::kVoid:
      return "NULL";
    case TypeKind::kBoolean:
      require(text == "true" || text == "false");
      return text;
    case TypeKind::kTinyInt:
    case TypeKind::kSmallInt:
    case TypeKind::kInt:
    case TypeKind::kBigInt:
      require(ParseInt64(text).has_value());
      return ParseInt64(text) == INT64_MIN ? cast(TypeKind::kBigInt) : text;
    case TypeKind::kFloat:
    case TypeKind::kDouble:
      require(ParseDouble(text).has_value());
      return cast(parameter.kind);
    case TypeKind::kDecimal: {
      const std::optional<ExactDecimal> decimal = ParseExactDecimal(text);
      require(decimal.has_value());
      return cast(decimal->type);
    }
    case TypeKind::kString:
    case TypeKind::kVarchar:
    case TypeKind::kChar:
      return QuoteString(text);
    case TypeKind::kBinary: {
      std::string encoded;
      AppendBase64(encoded, text);
      return fmt::format("unbase64('{}')", encoded);
    }
    case TypeKind::kDate:
      return "DATE " + QuoteString(text);
    case TypeKind::kTimestamp:
      return "TIMESTAMP " + QuoteString(text);
    case TypeKind::kTimestampLocalTz:
      return "TIMESTAMPLOCALTZ " + QuoteString(text);
    case TypeKind::kIntervalYearMonth:
      return fmt::format("INTERVAL {} YEAR TO MONTH", QuoteString(text));
    case TypeKind::kIntervalDayTime:
      return fmt::format("INTERVAL {} DAY TO SECOND", QuoteString(text));
    case TypeKind::kArray:
      return CallWithParts("array", parameter);
    case TypeKind::kMap:
      return CallWithParts("map", parameter);
    default:
      throw Error(ErrorCode::kUnsupported,
                  fmt::format("a parameter cannot be a {}", KindName(parameter.kind)));
  }
}

std::string ReplaceQuestionMarks(std::string_view statement,
                                 std::span<const Parameter> parameters) {
  std::vector<hiveql::Token> marks = hiveql::Tokenize(statement, {1, 1});
  std::erase_if(marks, [](const hiveql::Token& token) { return token.text != "?"; });
  if (marks.size() != parameters.size()) {
    throw Error(ErrorCode::kInvalid, fmt::format("the statement has {}, and was given {}",
                                                 Counted(std::ssize(marks), "question mark"),
                                                 Counted(std::ssize(parameters), "value")));
  }
  std::string bound;
  const char* copied = statement.data();
  for (std::size_t i = 0; i < marks.size(); ++i) {
    // Without the spaces, 1-? could start a comment.
    bound.append(copied, marks[i].text.data()).append(" " + LiteralOf(parameters[i]) + " ");
    copied = marks[i].text.data() + 1;
  }
  return bound.append(copied, statement.data() + statement.size());
}

}  // namespace

std::string BindParameters(std::string_view statement, std::span<const Parameter> parameters) {
  return ThrowingOnlyErrors([&] { return ReplaceQuestionMarks(statement, parameters); });
}

}  // namespace skep
