#include "functions/regex_syntax.h"

#include <algorithm>
#include <limits>
#include <optional>
#include <vector>

#include <fmt/format.h>

#include "base/strings.h"
#include "functions/letters.h"
#include "functions/regex_class.h"
#include "skep/error.h"
#include "types/utf8.h"

namespace skep {
namespace {

// A character of the pattern. One that stood between \Q and \E has kQuoted added, so that it equals
// no character of the syntax.
using Symbol = std::int32_t;
constexpr Symbol kQuoted = 1 << 24;
constexpr Symbol kEndOfPattern = -1;

std::vector<Symbol> ReadSymbols(std::string_view pattern) {
  std::vector<Symbol> symbols;
  bool quoting = false;
  for (bool escaped = false; !pattern.empty();) {
    if (!escaped && (pattern.starts_with("\\E") || (!quoting && pattern.starts_with("\\Q")))) {
      quoting = pattern[1] == 'Q';
      pattern.remove_prefix(2);
      continue;
    }
    const Symbol symbol = CodePointOf(TakeCharacter(pattern)).value_or(0xFFFD);
    symbols.push_back(symbol | (quoting ? kQuoted : 0));
    escaped = !escaped && symbols.back() == '\\';
  }
  return symbols;
}

bool IsOneOf(Symbol symbol, std::string_view choices) {
  return symbol > 0 && symbol < 0x80 && choices.find(static_cast<char>(symbol)) != choices.npos;
}

std::optional<int> DigitOf(Symbol symbol, int base) {
  const int value = IsOneOf(symbol, "0123456789") ? symbol - '0'
                    : IsAsciiLetter(symbol)       ? (symbol | 0x20) - 'a' + 10
                                                  : base;
  return value < base ? std::optional(value) : std::nullopt;
}

// Java's \b takes letters and digits of every script, and the accents that follow them.
constexpr std::string_view kWordEdge =
    R"((?(?=(?<=[\p{L}\p{Nd}])|(?<=\p{Mn})(?<=[\p{L}\p{Nd}]\p{Mn}{1,64})))"
    R"((?![\p{L}\p{Nd}\p{Mn}_])|(?(?<=_)(?![\p{L}\p{Nd}_])|(?=[\p{L}\p{Nd}_]))))";

class RegexTranslator {
 public:
  explicit RegexTranslator(std::string_view pattern)
      : pattern_(pattern), symbols_(ReadSymbols(pattern)) {}

  TranslatedRegex Run() {
    while (Peek() != kEndOfPattern) {
      if (Accept('|')) {
        Emit("|");
      } else if (Accept('(')) {
        OpenGroup();
      } else if (Accept(')')) {
        CloseGroup();
      } else {
        Atom();
      }
    }
    if (!groups_.empty()) {
      Fail("a '(' is not closed");
    }
    // In Java a reference to a group that is not there is valid, and never matches.
    for (int group = result_.group_count; group < highest_reference_; ++group) {
      Emit("(?(DEFINE)())");
    }
    if (has_plain_edge_) {
      result_.general += fmt::format("(?(DEFINE)(?<edge>{}))", kWordEdge);
    }
    if (has_unicode_edge_) {
      result_.general += fmt::format("(?(DEFINE)(?<wide_edge>(?(?<={0})(?!{0})|(?={0}))))",
                                     RegexClass::OfEscape('w', true)->Pattern());
    }
    result_.minds_word_edges = has_plain_edge_ || has_unicode_edge_;
    return std::move(result_);
  }

 private:
  static constexpr int kDeepestClass = 100;
  static constexpr std::int64_t kUnbounded = std::numeric_limits<std::int32_t>::max();

  // What holds until the enclosing group closes.
  struct Scope {
    std::string flags;
    bool in_lookbehind = false;
  };

  [[noreturn]] void Fail(std::string_view problem) const { ThrowBadRegex(pattern_, problem); }

  bool Has(char flag) const { return scope_.flags.find(flag) != std::string::npos; }

  CaseFolding Folding() const {
    return !Has('i') ? CaseFolding::kNone : Has('u') ? CaseFolding::kUnicode : CaseFolding::kAscii;
  }

  Symbol Ahead(std::size_t distance) const {
    return at_ + distance < symbols_.size() ? symbols_[at_ + distance] : kEndOfPattern;
  }

  bool EndsComment(Symbol symbol) const {
    const bool rare = symbol == '\r' || symbol == 0x85 || symbol == 0x2028 || symbol == 0x2029;
    return symbol == kEndOfPattern || symbol == '\n' || (rare && !Has('d'));
  }

  // Under (?x), this passes over white space and comments, in a class as well.
  Symbol Peek() {
    while (Has('x') && IsOneOf(Ahead(0), " \t\n\v\f\r#")) {
      const bool comment = symbols_[at_++] == '#';
      while (comment && !EndsComment(Ahead(0))) {
        ++at_;
      }
    }
    return Ahead(0);
  }

  Symbol Take() {
    const Symbol symbol = Peek();
    at_ += symbol == kEndOfPattern ? 0 : 1;
    return symbol;
  }

  bool Accept(Symbol wanted) { return Peek() == wanted && Take() == wanted; }

  std::optional<int> TakeDigit(int base) {
    return DigitOf(Peek(), base) ? DigitOf(Take(), base) : std::nullopt;
  }

  void Emit(std::string_view text) { Emit(text, text); }
  void Emit(std::string_view quick, std::string_view general) {
    result_.quick += quick;
    result_.general += general;
  }

  // For . ^ and $, which under (?d) know only LF, as PCRE2 does.
  void EmitForLines(std::string_view only_lf, std::string_view any_line_end) {
    result_.minds_line_ends |= !Has('d');
    Emit(only_lf, Has('d') ? only_lf : any_line_end);
  }

  void NoteLookahead(bool looks_ahead) {
    result_.needs_interpreter |= looks_ahead && scope_.in_lookbehind;
  }

  void OpenGroup() {
    const Scope outer = scope_;
    if (!Accept('?')) {
      ++result_.group_count;
      Emit("(");
    } else if (IsOneOf(Ahead(0), ":=!>")) {
      NoteLookahead(IsOneOf(Ahead(0), "=!"));
      Emit(fmt::format("(?{:c}", Take()));
    } else if (!Accept('<')) {
      ReadFlags();
      if (Accept(')')) {
        return;
      }
      if (!Accept(':')) {
        Fail("'(?' is followed by no flag or kind of group that Java knows");
      }
      Emit("(?:");
    } else if (IsOneOf(Peek(), "=!")) {
      scope_.in_lookbehind = true;
      Emit(fmt::format("(?<{:c}", Take()));
    } else {
      if (!result_.group_numbers.emplace(GroupName(), ++result_.group_count).second) {
        Fail("two groups have the same name");
      }
      Emit("(");
    }
    groups_.push_back(outer);
  }

  void CloseGroup() {
    if (groups_.empty()) {
      Fail("a ')' closes nothing");
    }
    scope_ = groups_.back();
    groups_.pop_back();
    Emit(")");
    Repetition();
  }

  void ReadFlags() {
    for (bool adding = true; IsOneOf(Peek(), adding ? "imsducxU-" : "imsducxU");) {
      const auto flag = static_cast<char>(Take());
      adding = adding && flag != '-';
      for (const char each : {flag, flag == 'U' ? 'u' : flag}) {
        std::erase(scope_.flags, each);
        scope_.flags.append(adding ? 1 : 0, each);
      }
    }
  }

  std::string GroupName() {
    std::string name;
    while (IsAsciiLetter(Peek()) || (!name.empty() && DigitOf(Peek(), 10))) {
      name += static_cast<char>(Take());
    }
    if (name.empty() || !Accept('>')) {
      Fail("a group's name must be a letter, then letters and digits, between '<' and '>'");
    }
    return name;
  }

  void Atom() {
    if (IsOneOf(Peek(), "?*+")) {
      Fail(fmt::format("'{:c}' has nothing to repeat", Peek()));
    }
    NoteLookahead(Peek() == '$' || (Peek() == '^' && Has('m')) ||
                  (Peek() == '\\' && IsOneOf(Ahead(1), "BRZbz")));
    if (AtCount()) {
      Emit("(?:)");  // Java repeats the empty string.
    } else if (Accept('[')) {
      Emit(Class(1).Pattern());
    } else if (Accept('.')) {
      AnyCharacter();
    } else if (Accept('^')) {
      LineStart();
    } else if (Accept('$')) {
      LineEnd(Has('m'));
    } else if (Accept('\\')) {
      Escape();
    } else {
      Literal(Take() & ~kQuoted);
    }
    Repetition();
  }

  // The flag is set outside a group, since PCRE2 repeats a bare dot much faster.
  void AnyCharacter() {
    if (Has('s')) {
      Emit("(?s).");
    } else {
      EmitForLines("(?-s).", R"([^\n\r\x85\x{2028}\x{2029}])");
    }
  }

  void Literal(std::int32_t code_point) { Emit(RegexClass::Of(code_point, Folding()).Pattern()); }

  // Assertions are put in groups, since Java lets them be repeated.
  void LineStart() {
    if (Has('m')) {
      EmitForLines(R"((?m:^(?!\z)))",
                   R"((?:(?:\A|(?<=[\n\x85\x{2028}\x{2029}])|(?<=\r)(?!\n))(?!\z)))");
    } else {
      Emit(R"((?:\A))");
    }
  }

  void LineEnd(bool of_any_line) {
    if (of_any_line) {
      EmitForLines("(?m:$)", R"((?=(?<!\r)\n|[\r\x85\x{2028}\x{2029}]|\z))");
    } else {
      EmitForLines(R"((?:\Z))", R"((?=(?:\r\n|(?<!\r)\n|[\r\x85\x{2028}\x{2029}])?\z))");
    }
  }

  void Escape() {
    const Symbol letter = Ahead(0);
    if (!IsOneOf(letter, "123456789ABGRZbkz")) {
      const std::optional<RegexClass> set = SetEscape();
      return set ? Emit(set->Pattern()) : Literal(CharacterEscape());
    }
    ++at_;
    if (letter == 'b' || letter == 'B') {
      (Has('U') ? has_unicode_edge_ : has_plain_edge_) = true;
      Emit(fmt::format("(?:\\{:c})", letter),
           fmt::format("(?{}(?&{}))", letter == 'b' ? '=' : '!', Has('U') ? "wide_edge" : "edge"));
    } else if (letter == 'R') {
      Emit(R"((?>\r\n|\v))");
    } else if (letter == 'Z') {
      LineEnd(false);
    } else if (letter == 'k' || DigitOf(letter, 10)) {
      const int group = letter == 'k' ? NamedReference() : NumberedReference(letter - '0');
      highest_reference_ = std::max(highest_reference_, group);
      Emit(fmt::format("(?{}:\\g{{{}}})", Has('i') ? "i" : "", group));
    } else {
      result_.continues_last_match |= letter == 'G';
      Emit(fmt::format("(?:\\{:c})", letter));
    }
  }

  int NamedReference() {
    const auto found = result_.group_numbers.find(Accept('<') ? GroupName() : "");
    if (found == result_.group_numbers.end()) {
      Fail("\\k names no earlier group");
    }
    return found->second;
  }

  // Further digits count as long as they name a group that has been opened.
  int NumberedReference(int group) {
    while (DigitOf(Peek(), 10) && group * 10 + Peek() - '0' <= result_.group_count) {
      group = group * 10 + *TakeDigit(10);
    }
    return group;
  }

  // Reads what follows a backslash, if that stands for a set.
  std::optional<RegexClass> SetEscape() {
    const Symbol letter = Ahead(0);
    if (letter != 'p' && letter != 'P') {
      std::optional<RegexClass> set = RegexClass::OfEscape(letter, Has('U'));
      at_ += set ? 1 : 0;
      return set;
    }
    ++at_;
    std::string name;
    const bool braces = Accept('{');
    do {
      if (Peek() == kEndOfPattern) {
        Fail("\\p needs a letter, or a name between '{' and '}'");
      }
      AppendCodePoint(name, Take() & ~kQuoted);
    } while (braces && !Accept('}'));
    const std::optional<RegexClass> set = RegexClass::OfProperty(name, Has('U'));
    if (!set) {
      Fail(fmt::format("Java has no class of characters named {}", QuoteString(name)));
    }
    return letter == 'p' ? *set : set->Complement();
  }

  // Reads what follows a backslash, which must stand for one character.
  std::int32_t CharacterEscape() {
    const Symbol letter = Ahead(0);
    ++at_;
    if (letter == kEndOfPattern || (letter == 'c' && Peek() == kEndOfPattern)) {
      Fail("it ends in the middle of an escape");
    }
    if (IsOneOf(letter, "aefnrtv")) {
      return "\a\x1b\f\n\r\t\v"[std::string_view("aefnrtv").find(static_cast<char>(letter))];
    }
    switch (letter) {
      case '0':
        return Octal();
      case 'c':
        return (Take() & ~kQuoted) ^ 0x40;
      case 'u':
        return UnicodeEscape();
      case 'x':
        return Accept('{') ? BracedHex() : Hex(2);
      default:
        if (DigitOf(letter, 36)) {
          Fail(fmt::format("Java has no escape \\{:c} here", letter));
        }
        return letter;
    }
  }

  std::int32_t Octal() {
    if (!DigitOf(Peek(), 8)) {
      Fail("\\0 needs octal digits");
    }
    std::int32_t value = 0;
    for (int count = 0; count < 3 && value < 040 && DigitOf(Peek(), 8); ++count) {
      value = value * 8 + *TakeDigit(8);
    }
    return value;
  }

  std::int32_t Hex(int digits) {
    std::int32_t value = 0;
    for (int i = 0; i < digits; ++i) {
      const std::optional<int> digit = TakeDigit(16);
      if (!digit) {
        Fail("an escape lacks a hex digit");
      }
      value = value * 16 + *digit;
    }
    return value;
  }

  std::int32_t BracedHex() {
    std::int32_t value = 0;
    do {
      value = value * 16 + Hex(1);
      if (value > 0x10FFFF) {
        Fail("\\x{...} is beyond the last character");
      }
    } while (!Accept('}'));
    return value;
  }

  std::int32_t UnicodeEscape() {
    const std::int32_t unit = Hex(4);
    const std::size_t after = at_;
    if (Accept('\\') && Accept('u')) {
      if (const std::optional<std::int32_t> joined = JoinSurrogates(unit, Hex(4))) {
        return *joined;
      }
    }
    at_ = after;
    return unit;
  }

  // Reads from after the '[' to after the ']'.
  RegexClass Class(int depth) {
    const bool negated = Ahead(0) == '^' && Accept('^');
    RegexClass set = ClassItems(negated, depth);
    Take();
    return set;
  }

  // Stops before the ']', unless that comes first. In Java 8, a '^' applies to each plain item in
  // turn, and not to nested classes or to what follows "&&".
  RegexClass ClassItems(bool negated, int depth) {
    if (depth > kDeepestClass) {
      Fail("its classes are nested too deeply");
    }
    std::optional<RegexClass> set;
    while (!set || Peek() != ']') {
      if (Accept('[')) {
        const RegexClass nested = Class(depth + 1);
        (set ? *set : set.emplace()).Add(nested);
      } else if (AcceptIntersection()) {
        if (const std::optional<RegexClass> right = RightOperand(depth + 1)) {
          set = set ? set->Intersection(*right) : right;
        } else if (!set) {
          Fail("'&&' has nothing on either side");
        }
      } else if (negated) {
        const RegexClass others = ClassItem(negated).Complement();
        set = set ? set->Intersection(others) : others;
      } else {
        const RegexClass item = ClassItem(negated);
        (set ? *set : set.emplace()).Add(item);
      }
    }
    return *set;
  }

  bool AcceptIntersection() {
    const std::size_t start = at_;
    const bool found = Accept('&') && Peek() == '&';
    at_ = found ? at_ + 1 : start;
    return found;
  }

  std::optional<RegexClass> RightOperand(int depth) {
    std::optional<RegexClass> set;
    while (!IsOneOf(Peek(), "]&")) {
      if (Accept('[')) {
        const RegexClass nested = Class(depth);
        (set ? *set : set.emplace()).Add(nested);
      } else {
        set = ClassItems(false, depth);  // Java 8 forgets the nested classes before this.
      }
    }
    return set;
  }

  std::int32_t ClassCharacter() {
    if (Peek() == kEndOfPattern) {
      Fail("a '[' is not closed");
    }
    return Accept('\\') ? CharacterEscape() : Take() & ~kQuoted;
  }

  RegexClass ClassItem(bool negated) {
    // Next to a hyphen, \v is the vertical tab.
    if (Peek() == '\\' && !(Ahead(1) == 'v' && Ahead(2) == '-')) {
      ++at_;
      if (const std::optional<RegexClass> set = SetEscape()) {
        return *set;
      }
      --at_;
    }
    const std::int32_t first = ClassCharacter();
    if (Peek() != '-' || IsOneOf(Ahead(1), "[]")) {
      return RegexClass::Of(first, Folding());
    }
    Take();
    const std::int32_t last = ClassCharacter();
    if (last < first) {
      Fail("a range ends before it starts");
    }
    // Java finds the second half of a surrogate pair by itself, so [\ud800-\udfff] is a way to look
    // for emoji. Here it finds the whole character.
    if (!negated && first >= kFirstSurrogate && first <= kFirstLowSurrogate &&
        last == kLastSurrogate) {
      return RegexClass::Of({0x10000, 0x10FFFF}, CaseFolding::kNone);
    }
    return RegexClass::Of({first, last}, Folding());
  }

  // Java refuses every other '{'. Here it stands for itself.
  bool AtCount() { return Peek() == '{' && IsOneOf(Ahead(1), "0123456789,"); }

  std::int64_t Count() {
    std::int64_t count = 0;
    while (const std::optional<int> digit = TakeDigit(10)) {
      count = count * 10 + *digit;
      if (count > kUnbounded) {
        Fail("a count is too large");
      }
    }
    return count;
  }

  void Repetition() {
    if (!IsOneOf(Peek(), "?*+") && !AtCount()) {
      return;
    }
    const Symbol mark = Take();
    std::int64_t least = mark == '+' ? 1 : 0;
    std::int64_t most = mark == '?' ? 1 : kUnbounded;
    if (mark == '{') {
      const bool has_count = DigitOf(Ahead(0), 10).has_value();
      least = Count();
      most = !Accept(',') ? least : Peek() == '}' ? kUnbounded : Count();
      if (!has_count || !Accept('}') || most < least) {
        Fail("'{' starts no count such as {2} or {2,5}; the character itself is \\{");
      }
    }
    if (most == kUnbounded && scope_.in_lookbehind) {
      most = TranslatedRegex::kLongestLookbehind;
      result_.looks_far_behind = true;
    }
    Emit(most == kUnbounded ? fmt::format("{{{},}}", least)
                            : fmt::format("{{{},{}}}", least, most));
    if (IsOneOf(Peek(), "?+")) {
      Emit(Take() == '?' ? "?" : "+");
    }
  }

  std::string_view pattern_;
  std::vector<Symbol> symbols_;
  std::size_t at_ = 0;
  Scope scope_;
  std::vector<Scope> groups_;  // For each open group, the scope around it.
  int highest_reference_ = 0;
  bool has_plain_edge_ = false;
  bool has_unicode_edge_ = false;
  TranslatedRegex result_;
};

}  // namespace

TranslatedRegex TranslateRegex(std::string_view pattern) {
  return RegexTranslator(pattern).Run();
}

void ThrowBadRegex(std::string_view pattern, std::string_view problem) {
  throw Error(ErrorCode::kInvalidArgument,
              fmt::format("bad regular expression {}: {}", QuoteString(pattern), problem));
}

}  // namespace skep
