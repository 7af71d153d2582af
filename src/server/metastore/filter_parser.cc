#include <array>

#include <fmt/format.h>

#include "base/strings.h"
#include "server/metastore/filter.h"
#include "skep/error.h"

namespace skep::hms {
namespace {

struct FilterOperator {
  std::string_view text;
  Filter::Kind kind;
  Filter::Kind mirrored;
};

// Each comes before any that it starts with.
constexpr auto kFilterOperators = std::to_array<FilterOperator>({
    {"!=", Filter::Kind::kNotEqual, Filter::Kind::kNotEqual},
    {"<>", Filter::Kind::kNotEqual, Filter::Kind::kNotEqual},
    {"<=", Filter::Kind::kLessOrEqual, Filter::Kind::kGreaterOrEqual},
    {">=", Filter::Kind::kGreaterOrEqual, Filter::Kind::kLessOrEqual},
    {"=", Filter::Kind::kEqual, Filter::Kind::kEqual},
    {"<", Filter::Kind::kLess, Filter::Kind::kGreater},
    {">", Filter::Kind::kGreater, Filter::Kind::kLess},
});

class FilterParser {
 public:
  explicit FilterParser(std::string_view text) : text_(text), rest_(Trim(text)) {}

  Filter Parse() {
    Filter filter = rest_.empty() ? Filter() : ParseAlternatives(0);
    if (!rest_.empty()) {
      Fail("and, or, or the end");
    }
    return filter;
  }

 private:
  using Kind = Filter::Kind;

  Filter ParseAlternatives(int depth) {
    constexpr int kMostDepth = 200;
    if (depth > kMostDepth) {
      Fail("fewer parentheses");
    }
    Filter any{Kind::kOr};
    do {
      Filter all{Kind::kAnd};
      do {
        all.terms.push_back(ParseTerm(depth));
      } while (AcceptWord("and"));
      any.terms.push_back(std::move(all));
    } while (AcceptWord("or"));
    return any;
  }

  Filter ParseTerm(int depth) {
    if (Accept("(")) {
      const std::string_view inside = rest_;
      if (const std::string key = TakeWord(); !key.empty() && Accept(")")) {
        return ParseCondition(key);
      }
      rest_ = inside;
      Filter filter = ParseAlternatives(depth + 1);
      Expect(")");
      return filter;
    }
    if (IsQuoteNext() || IsNumberNext()) {
      std::string literal = ParseLiteral();
      const Kind kind = ParseOperator().mirrored;
      return {kind, {}, ParseKey(), std::move(literal)};
    }
    return ParseCondition(ParseKey());
  }

  Filter ParseCondition(const std::string& key) {
    const auto compare = [&](Kind kind) { return Filter{kind, {}, key, ParseLiteral()}; };
    const bool negated = AcceptWord("not");
    if (AcceptWord("between")) {
      Filter range{negated ? Kind::kOr : Kind::kAnd};
      range.terms.push_back(compare(negated ? Kind::kLess : Kind::kGreaterOrEqual));
      if (!AcceptWord("and")) {
        Fail("and");
      }
      range.terms.push_back(compare(negated ? Kind::kGreater : Kind::kLessOrEqual));
      return range;
    }
    if (AcceptWord("in")) {
      Filter list{negated ? Kind::kAnd : Kind::kOr};
      Expect("(");
      do {
        list.terms.push_back(compare(negated ? Kind::kNotEqual : Kind::kEqual));
      } while (Accept(","));
      Expect(")");
      return list;
    }
    if (negated) {
      Fail("between or in");
    }
    return compare(AcceptWord("like") ? Kind::kLike : ParseOperator().kind);
  }

  const FilterOperator& ParseOperator() {
    for (const FilterOperator& candidate : kFilterOperators) {
      if (Accept(candidate.text)) {
        return candidate;
      }
    }
    Fail("a comparison");
  }

  std::string ParseKey() {
    std::string key = rest_.starts_with('`') ? TakeQuoted() : TakeWord();
    if (key.empty()) {
      Fail("a name");
    }
    return key;
  }

  std::string ParseLiteral() {
    // The column's type says as much.
    if (!AcceptWord("date")) {
      AcceptWord("timestamp");
    }
    if (!IsQuoteNext() && !IsNumberNext()) {
      Fail("a value");
    }
    return IsQuoteNext() ? TakeQuoted() : TakeWord();
  }

  bool IsQuoteNext() const { return rest_.starts_with('"') || rest_.starts_with('\''); }
  bool IsNumberNext() const { return !rest_.empty() && (IsDigit(rest_[0]) || rest_[0] == '-'); }

  // Clients escape nothing, and choose the kind of quote that the text lacks.
  std::string TakeQuoted() {
    const std::size_t end = rest_.find(rest_[0], 1);
    if (end == std::string_view::npos) {
      Fail("a closing quote");
    }
    std::string text(rest_.substr(1, end - 1));
    Skip(end + 1);
    return text;
  }

  std::string_view NextWord() const {
    return rest_.substr(0, rest_.find_first_of(" \t\r\n()<>=!,'\"`"));
  }

  std::string TakeWord() {
    std::string word(NextWord());
    Skip(word.size());
    return word;
  }

  bool AcceptWord(std::string_view word) {
    return EqualsIgnoreCase(NextWord(), word) && !TakeWord().empty();
  }

  bool Accept(std::string_view symbol) {
    const bool found = rest_.starts_with(symbol);
    Skip(found ? symbol.size() : 0);
    return found;
  }

  void Expect(std::string_view symbol) {
    if (!Accept(symbol)) {
      Fail(symbol);
    }
  }

  void Skip(std::size_t count) { rest_ = Trim(rest_.substr(count)); }

  [[noreturn]] void Fail(std::string_view expected) const {
    constexpr std::size_t kShown = 200;
    throw Error(ErrorCode::kSyntax,
                fmt::format("cannot parse the filter {}: expected {} before '{}'",
                            text_.substr(0, kShown), expected, rest_.substr(0, kShown)));
  }

  const std::string_view text_;
  std::string_view rest_;
};

}  // namespace

Filter ParseFilter(std::string_view text) {
  return FilterParser(text).Parse();
}

}  // namespace skep::hms
