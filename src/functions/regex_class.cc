#include "functions/regex_class.h"

#include <algorithm>
#include <span>
#include <vector>

#include <fmt/format.h>

#include "base/strings.h"
#include "functions/letters.h"
#include "types/utf8.h"

namespace skep {
namespace {

struct NamedItems {
  std::string_view names;  // With spaces between.
  std::string_view items;
};

// Without (?U), the POSIX classes hold only ASCII.
constexpr NamedItems kPlainProperties[] = {
    {"ASCII", R"(\x00-\x7f)"},
    {"Alnum", "0-9A-Za-z"},
    {"Alpha", "A-Za-z"},
    {"Blank", R"(\x09\x20)"},
    {"Cntrl", R"(\x00-\x1f\x7f)"},
    {"Digit", "0-9"},
    {"Graph", R"(\x21-\x7e)"},
    {"Lower", "a-z"},
    {"Print", R"(\x20-\x7e)"},
    {"Punct", R"(\x21-\x2f\x3a-\x40\x5b-\x60\x7b-\x7e)"},
    {"Space", R"(\s)"},
    {"Upper", "A-Z"},
    {"XDigit", "0-9A-Fa-f"},
    {"all", R"(\x00-\x{10ffff})"},
    {"C", R"(\p{Cc}\p{Cf}\p{Co})"},
    {"L1", R"(\x00-\xff)"},
    {"LC", R"(\p{Lu}\p{Ll}\p{Lt})"},
    {"LD javaLetterOrDigit", R"(\p{L}\p{Nd})"},
    {"javaAlphabetic", R"(\p{Alphabetic})"},
    {"javaDefined", R"(\P{Cn})"},
    {"javaDigit", R"(\p{Nd})"},
    {"javaIdentifierIgnorable", R"(\x00-\x08\x0e-\x1b\x7f-\x9f\p{Cf})"},
    {"javaIdeographic", R"(\p{Ideographic})"},
    {"javaISOControl", R"(\p{Cc})"},
    {"javaJavaIdentifierPart",
     R"(\p{L}\p{Nl}\p{Sc}\p{Pc}\p{Nd}\p{Mc}\p{Mn}\x00-\x08\x0e-\x1b\x7f-\x9f\p{Cf})"},
    {"javaJavaIdentifierStart", R"(\p{L}\p{Nl}\p{Sc}\p{Pc})"},
    {"javaLetter", R"(\p{L})"},
    {"javaLowerCase", R"(\p{Lowercase})"},
    {"javaMirrored", R"(\p{Bidi_Mirrored})"},
    {"javaSpaceChar", R"(\p{Z})"},
    {"javaTitleCase", R"(\p{Lt})"},
    {"javaUnicodeIdentifierPart",
     R"(\p{L}\p{Nl}\p{Pc}\p{Nd}\p{Mc}\p{Mn}\x00-\x08\x0e-\x1b\x7f-\x9f\p{Cf})"},
    {"javaUnicodeIdentifierStart", R"(\p{L}\p{Nl})"},
    {"javaUpperCase", R"(\p{Uppercase})"},
    {"javaWhitespace", R"(\x09-\x0d\x1c-\x20\x{1680}\x{180e}\x{2000}-\x{2006}\x{2008}-\x{200a})"
                       R"(\x{2028}\x{2029}\x{205f}\x{3000})"},
};

constexpr std::string_view kCategories =
    "L Lu Ll Lt Lm Lo M Mn Me Mc N Nd Nl No Z Zs Zl Zp Cc Cf Co Cs Cn "
    "P Pd Ps Pe Pc Po Pi Pf S Sm Sc Sk So";

// What follows "Is", in any case.
constexpr NamedItems kBinaryProperties[] = {
    {"ALNUM", R"(\p{Alphabetic}\p{Nd})"},
    {"ALPHABETIC", R"(\p{Alphabetic})"},
    {"ASSIGNED", R"(\P{Cn})"},
    {"BLANK", R"(\x09\p{Zs})"},
    {"CONTROL", R"(\p{Cc})"},
    {"DIGIT", R"(\p{Nd})"},
    {"GRAPH", R"(^\p{Z}\p{Cc}\p{Cn})"},
    {"HEX_DIGIT HEXDIGIT", R"(\p{Nd}A-Fa-f\x{ff21}-\x{ff26}\x{ff41}-\x{ff46})"},
    {"IDEOGRAPHIC", R"(\p{Ideographic})"},
    {"JOIN_CONTROL JOINCONTROL", R"(\x{200c}\x{200d})"},
    {"LETTER", R"(\p{L})"},
    {"LOWERCASE", R"(\p{Lowercase})"},
    {"NONCHARACTER_CODE_POINT NONCHARACTERCODEPOINT", R"(\p{Noncharacter_Code_Point})"},
    {"PRINT", R"(^\p{Zl}\p{Zp}\p{Cc}\p{Cn})"},
    {"PUNCTUATION", R"(\p{P})"},
    {"TITLECASE", R"(\p{Lt})"},
    {"UPPERCASE", R"(\p{Uppercase})"},
    {"WHITE_SPACE WHITESPACE", R"(\p{Z}\x09-\x0d\x85)"},
    {"WORD", R"(\p{Alphabetic}\p{M}\p{Nd}\p{Pc}\x{200c}\x{200d})"},
};

// The binary property that each POSIX class becomes under (?U).
constexpr NamedItems kUnicodePosix[] = {
    {"ALNUM", "ALNUM"},       {"ALPHA", "ALPHABETIC"}, {"BLANK", "BLANK"},
    {"CNTRL", "CONTROL"},     {"DIGIT", "DIGIT"},      {"GRAPH", "GRAPH"},
    {"LOWER", "LOWERCASE"},   {"PRINT", "PRINT"},      {"PUNCT", "PUNCTUATION"},
    {"SPACE", "WHITE_SPACE"}, {"UPPER", "UPPERCASE"},  {"XDIGIT", "HEX_DIGIT"},
};

bool IsAmong(std::string_view name, std::string_view names) {
  const std::vector<std::string> known = Split(names, ' ');
  return std::ranges::find(known, name) != known.end();
}

std::optional<std::string> ItemsNamed(std::span<const NamedItems> table, std::string_view name) {
  const auto found =
      std::ranges::find_if(table, [&](const NamedItems& row) { return IsAmong(name, row.names); });
  return found != table.end() ? std::optional<std::string>(found->items) : std::nullopt;
}

std::optional<std::string> PlainPropertyItems(std::string_view name) {
  return IsAmong(name, kCategories) ? fmt::format("\\p{{{}}}", name)
                                    : ItemsNamed(kPlainProperties, name);
}

std::optional<std::string> ScriptItems(std::string_view name) {
  if (!std::ranges::all_of(name, [](char c) { return IsAsciiLetter(c) || c == '_'; })) {
    return std::nullopt;
  }
  return fmt::format("\\p{{sc:{}}}", name);
}

struct CasedCharacter {
  std::int32_t code_point;
  std::int32_t upper;
  std::int32_t folded;  // The lower case of the upper.
};

const std::vector<CasedCharacter>& CasedCharacters() {
  static const std::vector<CasedCharacter> kAll = [] {
    constexpr std::int32_t kLastCased = 0x1044F;
    std::vector<CasedCharacter> all;
    for (std::int32_t code_point = 'A'; code_point <= kLastCased; ++code_point) {
      const std::int32_t upper = SimpleUpperCase(code_point);
      if (const std::int32_t folded = SimpleLowerCase(upper); folded != upper) {
        all.push_back({code_point, upper, folded});
      }
    }
    return all;
  }();
  return kAll;
}

std::string Spelled(std::int32_t code_point) {
  return fmt::format("\\x{{{:x}}}", code_point);
}

}  // namespace

RegexClass::RegexClass(std::string_view items)
    : text_(items.substr(items.starts_with('^') ? 1 : 0)),
      form_(items.starts_with('^') ? Form::kAllButItems : Form::kItems) {}

RegexClass RegexClass::OfPattern(std::string pattern) {
  RegexClass set;
  set.text_ = std::move(pattern);
  set.form_ = Form::kPattern;
  return set;
}

RegexClass RegexClass::Of(std::int32_t code_point, CaseFolding folding) {
  if (folding != CaseFolding::kUnicode) {
    return Of({code_point, code_point}, folding);
  }
  RegexClass set;
  set.AddRange({code_point, code_point});
  const std::int32_t folded = SimpleLowerCase(SimpleUpperCase(code_point));
  for (const CasedCharacter& other : CasedCharacters()) {
    if (other.folded == folded && other.code_point != code_point) {
      set.AddRange({other.code_point, other.code_point});
    }
  }
  return set;
}

RegexClass RegexClass::Of(CodePointRange range, CaseFolding folding) {
  RegexClass set;
  set.AddRange(range);
  const auto holds = [&](std::int32_t c) { return c >= range.first && c <= range.last; };
  if (folding == CaseFolding::kAscii) {
    for (const std::int32_t a : {int{'A'}, int{'a'}}) {
      const CodePointRange letters{std::max(range.first, a), std::min(range.last, a + 25)};
      if (letters.first <= letters.last) {
        set.AddRange({letters.first ^ 0x20, letters.last ^ 0x20});
      }
    }
  } else if (folding == CaseFolding::kUnicode) {
    for (const auto& [code_point, upper, folded] : CasedCharacters()) {
      if (!holds(code_point) && (holds(upper) || holds(folded))) {
        set.AddRange({code_point, code_point});
      }
    }
  }
  return set;
}

std::optional<RegexClass> RegexClass::OfEscape(std::int32_t letter, bool unicode) {
  const std::size_t index = IsAsciiLetter(letter)
                                ? std::string_view("dswhv").find(static_cast<char>(letter | 0x20))
                                : std::string_view::npos;
  if (index == std::string_view::npos) {
    return std::nullopt;
  }
  constexpr std::string_view kUnicodeNames[] = {"DIGIT", "WHITE_SPACE", "WORD"};
  if (unicode && index < std::size(kUnicodeNames)) {
    return RegexClass((letter < 'a' ? "^" : "") +
                      *ItemsNamed(kBinaryProperties, kUnicodeNames[index]));
  }
  return RegexClass(fmt::format("\\{:c}", letter));
}

std::optional<RegexClass> RegexClass::OfProperty(std::string_view name, bool unicode) {
  std::string kind;
  if (const std::size_t equals = name.find('='); equals != std::string_view::npos) {
    kind = ToLower(name.substr(0, equals));
    name.remove_prefix(equals + 1);
  } else if (name.starts_with("In") || name.starts_with("Is")) {
    kind = name.substr(0, 2);
    name.remove_prefix(2);
  }
  std::optional<std::string> items;
  if (IsAmong(kind, "In blk block")) {
    const std::optional<CodePointRange> block = FindUnicodeBlock(name);
    return block ? std::optional(Of(*block, CaseFolding::kNone)) : std::nullopt;
  }
  if (kind == "Is") {
    items = ItemsNamed(kBinaryProperties, ToUpper(name));
  } else if (const auto posix = ItemsNamed(kUnicodePosix, ToUpper(name));
             posix && kind.empty() && unicode) {
    items = ItemsNamed(kBinaryProperties, *posix);
  }
  if (!items && (kind.empty() || IsAmong(kind, "Is gc general_category"))) {
    items = PlainPropertyItems(name);
  }
  if (!items && IsAmong(kind, "Is sc script")) {
    items = ScriptItems(name);
  }
  return items ? std::optional(RegexClass(*items)) : std::nullopt;
}

// UTF-8 has no surrogates, and PCRE2 refuses to name them.
void RegexClass::AddRange(CodePointRange range) {
  const auto is_surrogate = [](std::int32_t c) {
    return c >= kFirstSurrogate && c <= kLastSurrogate;
  };
  const std::int32_t first = is_surrogate(range.first) ? kLastSurrogate + 1 : range.first;
  const std::int32_t last = is_surrogate(range.last) ? kFirstSurrogate - 1 : range.last;
  if (first <= last) {
    text_ += first == last ? Spelled(first) : Spelled(first) + "-" + Spelled(last);
  }
}

void RegexClass::Add(const RegexClass& other) {
  if (form_ == Form::kItems && other.form_ == Form::kItems) {
    text_ += other.text_;
  } else if (form_ == Form::kItems && text_.empty()) {
    *this = other;
  } else {
    *this = OfPattern(fmt::format("(?>{}|{})", Pattern(), other.Pattern()));
  }
}

RegexClass RegexClass::Complement() const {
  if (form_ == Form::kPattern) {
    return OfPattern(fmt::format("(?s:(?!{}).)", text_));
  }
  return RegexClass((form_ == Form::kItems ? "^" : "") + text_);
}

RegexClass RegexClass::Intersection(const RegexClass& other) const {
  if (form_ == Form::kAllButItems && other.form_ == Form::kAllButItems) {
    return RegexClass("^" + text_ + other.text_);
  }
  return OfPattern(fmt::format("(?:(?={}){})", other.Pattern(), Pattern()));
}

std::string RegexClass::Pattern() const {
  if (form_ == Form::kPattern) {
    return text_;
  }
  if (text_.empty()) {
    return form_ == Form::kItems ? R"([^\s\S])" : R"([\s\S])";
  }
  return fmt::format("[{}{}]", form_ == Form::kItems ? "" : "^", text_);
}

}  // namespace skep
