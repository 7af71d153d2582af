#include "hiveql/cursor.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "base/strings.h"
#include "hiveql/ast_expression.h"
#include "hiveql/keywords.h"
#include "hiveql/literal.h"
#include "types/utf8.h"

namespace skep::hiveql {
namespace {

constexpr std::string_view kEndOfStatement = "the end of the statement";

std::string_view FirstWord(std::string_view phrase) {
  return phrase.substr(0, phrase.find(' '));
}

std::string DescribePhrase(std::string_view phrase) {
  return IsWordCharacter(phrase.front()) ? ToUpper(phrase) : fmt::format("'{}'", phrase);
}

// "A, B or C", of the phrases' first words.
std::string DescribeChoice(const std::vector<std::string_view>& phrases) {
  std::vector<std::string> words;
  for (const std::string_view phrase : phrases) {
    std::string word = DescribePhrase(FirstWord(phrase));
    if (std::ranges::find(words, word) == words.end()) {
      words.push_back(std::move(word));
    }
  }
  Check(!words.empty(), "a choice has alternatives");
  const std::string last = words.back();
  words.pop_back();
  return words.empty() ? last : Join(words, ", ") + " or " + last;
}

std::string DescribeToken(const Token& token) {
  constexpr std::size_t kLongest = 40;
  if (token.kind == TokenKind::kEnd) {
    return std::string(kEndOfStatement);
  }
  const std::string_view line = token.text.substr(0, token.text.find_first_of("\r\n"));
  std::string shown(FirstCharacters(line, kLongest));
  if (shown.size() < token.text.size()) {
    shown += "...";
  }
  if (token.kind == TokenKind::kString) {
    return "the string " + shown;
  }
  return token.kind == TokenKind::kQuotedName ? shown : "'" + shown + "'";
}

}  // namespace

Cursor::Cursor(std::string_view text, Position start)
    : text_(text), lower_text_(ToLower(text)), tokens_(Tokenize(text, start)) {}

const Token& Cursor::Peek(std::size_t ahead) const {
  return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
}

std::string_view Cursor::Word(std::size_t ahead) const {
  const std::string_view text = Peek(ahead).text;
  return {lower_text_.data() + (text.data() - text_.data()), text.size()};
}

std::size_t Cursor::AfterParentheses(std::size_t ahead) const {
  return Peek(ahead).closer + 1 - next_;
}

std::size_t Cursor::Match(std::string_view& phrase, std::size_t ahead) const {
  for (std::size_t count = 0;; ++count) {
    const std::string_view word = Word(ahead + count);
    if (word.empty() || !phrase.starts_with(word) ||
        (phrase.size() > word.size() && phrase[word.size()] != ' ')) {
      return count;
    }
    phrase.remove_prefix(std::min(word.size() + 1, phrase.size()));
  }
}

bool Cursor::At(std::string_view phrase, std::size_t ahead) const {
  Match(phrase, ahead);
  return phrase.empty();
}

bool Cursor::AtName(std::size_t ahead) const {
  return At(TokenKind::kQuotedName, ahead) ||
         (At(TokenKind::kWord, ahead) && !IsReserved(Word(ahead)));
}

const Token& Cursor::Take() {
  const Token& token = Peek();
  next_ = std::min(next_ + 1, tokens_.size() - 1);
  tried_.clear();
  after_bare_alias_ = false;
  return token;
}

bool Cursor::AtOrSuggest(std::string_view phrase) {
  const bool there = At(phrase);
  if (!there) {
    tried_.push_back(phrase);
  }
  return there;
}

bool Cursor::Accept(std::string_view phrase) {
  if (!AtOrSuggest(phrase)) {
    return false;
  }
  Skip(Match(phrase, 0));
  return true;
}

void Cursor::Skip(std::size_t count) {
  for (; count > 0; --count) {
    Take();
  }
}

void Cursor::Expect(std::string_view phrase) {
  if (Accept(phrase)) {
    return;
  }
  const bool in_list = phrase == ")" && std::ranges::find(tried_, ",") != tried_.end();
  Fail((in_list ? "',' or " : "") + DescribePhrase(phrase));
}

void Cursor::ExpectEnd() {
  if (Accept(";") && !At(TokenKind::kEnd)) {
    ThrowSyntax(position(), "found a second statement", "Run one statement at a time.");
  }
  if (!At(TokenKind::kEnd)) {
    Fail(kEndOfStatement);
  }
}

std::string Cursor::Name(std::string_view what) {
  if (At(TokenKind::kWord) && IsReserved(Word())) {
    ThrowSyntax(position(),
                fmt::format("expected {}, but found the keyword {}", what, ToUpper(Word())),
                fmt::format("To use it as a name, write `{}`.", Word()));
  }
  return AnyName(what);
}

std::string Cursor::AnyName(std::string_view what) {
  if (!At(TokenKind::kWord) && (!At(TokenKind::kQuotedName) || Word() == "``")) {
    FailAt(0, what);
  }
  const std::string_view word = Word();
  return Take().kind == TokenKind::kWord ? std::string(word) : UnquoteName(word);
}

bool Cursor::AtBareAlias() const {
  if (!AtName() || ContinuesStatement(Word())) {
    return false;
  }
  const bool starts_join = (At("semi") || At("anti")) && At("join", 1);
  const bool starts_natural_join = At("natural") && (At("join", 1) || ContinuesStatement(Word(1)));
  return !At("by", 1) && !At("row format") && !starts_join && !starts_natural_join;
}

std::string Cursor::Alias() {
  if (Accept("as")) {
    return Name("an alias");
  }
  if (!AtBareAlias()) {
    return {};
  }
  std::string alias = Name("an alias");
  after_bare_alias_ = true;
  return alias;
}

std::string Cursor::String(std::string_view what) {
  if (!At(TokenKind::kString)) {
    FailAt(0, fmt::format("{} in quotes", what));
  }
  std::string text;
  while (At(TokenKind::kString)) {
    text += UnescapeString(Take().text);
  }
  return text;
}

std::optional<std::string> Cursor::StringAfter(std::string_view phrase) {
  if (!Accept(phrase)) {
    return std::nullopt;
  }
  return String("a string");
}

std::int64_t Cursor::Integer(std::string_view what, std::int64_t highest) {
  if (!At(TokenKind::kNumber) || !std::ranges::all_of(Word(), IsDigit)) {
    FailAt(0, what);
  }
  const std::optional<std::int64_t> value = ParseInt64(Word());
  if (!value || *value > highest) {
    FailAt(0, fmt::format("{} no greater than {}", what, highest));
  }
  Take();
  return *value;
}

std::string_view Cursor::TextFrom(const Token& first) const {
  const std::string_view last = tokens_[next_ - 1].text;
  return {first.text.data(), last.data() + last.size()};
}

std::string Cursor::Hint(std::size_t ahead) const {
  std::vector<std::string> keywords;
  for (std::string_view phrase : tried_) {
    if (Match(phrase, 0) == ahead && !phrase.empty() && IsWordCharacter(phrase.front())) {
      keywords.push_back(ToUpper(FirstWord(phrase)));
    }
  }
  // A misspelt keyword often passes for an alias, so the failure comes a token late.
  if (ahead == 0 && after_bare_alias_) {
    const std::string_view alias = tokens_[next_ - 1].text;
    if (std::string hint = SuggestName(alias, keywords); !hint.empty()) {
      return fmt::format("'{}' was taken for an alias. {}", alias, hint);
    }
  }
  if (!At(TokenKind::kWord, ahead)) {
    return {};
  }
  const bool starts_line = next_ > 0 && position().line > tokens_[next_ - 1].position.line;
  if (ahead == 0 && starts_line && (At("select") || At("insert") || At("set") || At("create"))) {
    return "Is a semicolon missing before it?";
  }
  return IsReserved(Word(ahead)) ? "" : SuggestName(Word(ahead), keywords);
}

void Cursor::FailAt(std::size_t ahead, std::string_view expected) const {
  const Token& token = Peek(ahead);
  if (token.kind == TokenKind::kInvalid) {
    throw DescribeInvalid(token);
  }
  ThrowSyntax(token.position,
              fmt::format("expected {}, but found {}", expected, DescribeToken(token)),
              Hint(ahead));
}

void Cursor::FailIfPhraseBrokeOff() const {
  std::size_t furthest = 1;
  std::vector<std::string_view> endings;
  for (std::string_view phrase : tried_) {
    const std::size_t count = Match(phrase, 0);
    if (count > furthest) {
      furthest = count;
      endings.clear();
    }
    if (count == furthest) {
      endings.push_back(phrase);
    }
  }
  if (!endings.empty()) {
    FailAt(furthest,
           fmt::format("{} after {}", DescribeChoice(endings), DescribePhrase(Word(furthest - 1))));
  }
}

void Cursor::Fail(std::string_view expected) const {
  FailIfPhraseBrokeOff();
  FailAt(0, expected);
}

void Cursor::FailExpectingChoice() const {
  Fail(DescribeChoice(tried_));
}

void Cursor::CheckDepth() const {
  if (depth_ + height_ > ast::kMaxDepth) {
    throw Error(ErrorCode::kLimitExceeded,
                fmt::format("the statement nests more than {} levels deep", ast::kMaxDepth),
                "Each operator or join in a chain is a level. Group a long chain in parentheses, "
                "or split the statement.")
        .At(position());
  }
}

Cursor::Level::Level(Cursor& cursor)
    : cursor_(cursor), siblings_height_(std::exchange(cursor.height_, 0)) {
  ++cursor_.depth_;
  cursor_.CheckDepth();
}

Cursor::Level::~Level() {
  --cursor_.depth_;
  cursor_.height_ = std::max(siblings_height_, cursor_.height_ + 1);
}

void Cursor::Level::Wrap() {
  ++cursor_.height_;
  cursor_.CheckDepth();
}

void ThrowSyntax(Position position, const std::string& message, std::string hint) {
  throw Error(ErrorCode::kSyntax, message, std::move(hint)).At(position);
}

void ThrowUnsupported(Position position, std::string_view feature, std::string hint) {
  throw Error(ErrorCode::kUnsupported, fmt::format("Skep does not support {}", feature),
              std::move(hint))
      .At(position);
}

}  // namespace skep::hiveql
