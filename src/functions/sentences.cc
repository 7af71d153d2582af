// sentences(), which finds sentences and words as Java's BreakIterator does in English.
#include <string>

#include <fmt/format.h>
#include <utf8proc.h>

#include "functions/families.h"
#include "functions/letters.h"
#include "functions/regex.h"
#include "types/utf8.h"

namespace skep {
namespace {

using enum TypeKind;

// What a character means for the end of a sentence.
enum class Role {
  kIgnored,
  kSmallLetter,
  kOtherLetter,
  kNumber,
  kSpace,
  kFullStop,
  kEndMark,
  kCloser,
  kQuote,
  kDanda,
  kParagraphEnd,
  kSign,
};

Role RoleOf(std::int32_t code_point) {
  constexpr std::pair<std::u32string_view, Role> kListed[] = {
      {U"\t\n\f\r\u2028", Role::kSpace},         {U".\uFF0E", Role::kFullStop},
      {U"!?\u3002\uFF01\uFF1F", Role::kEndMark}, {U"\"'", Role::kQuote},
      {U"\u0964\u0965", Role::kDanda},           {U"\u2029", Role::kParagraphEnd}};
  for (const auto& [characters, role] : kListed) {
    if (characters.find(static_cast<char32_t>(code_point)) != characters.npos) {
      return role;
    }
  }
  const Text category = utf8proc_category_string(code_point);
  if (category == "Mn" || category == "Me" || category == "Cf") {
    return Role::kIgnored;
  }
  return category == "Ll"                       ? Role::kSmallLetter
         : category[0] == 'L'                   ? Role::kOtherLetter
         : category[0] == 'N'                   ? Role::kNumber
         : category == "Zs"                     ? Role::kSpace
         : category == "Pe" || category == "Pf" ? Role::kCloser
                                                : Role::kSign;
}

// What has just been read.
enum class Stage {
  kText,
  kEndMark,
  kEndMarkAndSpace,
  kDanda,
  kParagraphEnd,
  kOver,  // The sentence ends after the last character that left one of the stages above.
  // After a full stop. The sentence may end here, which a letter will confirm.
  kFullStop,
  kFullStopAndQuote,
  kFullStopAndSpace,
  kFullStopAndSpaces,
  // After one of those, and then signs such as an opening bracket.
  kSigns,
  kSignThatNeedsLetter,
  kConfirmed,
};

Stage AfterFullStop(Stage stage, Role role) {
  using enum Stage;
  const bool touches = stage == kFullStop || stage == kFullStopAndQuote;
  switch (role) {
    case Role::kSmallLetter:
      return stage == kFullStop || stage == kFullStopAndSpace ? kText : kConfirmed;
    case Role::kOtherLetter:
      return stage == kFullStop ? kText : kConfirmed;
    case Role::kSpace:
      return touches ? kFullStopAndSpace : stage == kSigns ? kText : kFullStopAndSpaces;
    case Role::kCloser:
      return touches ? kFullStop : kText;
    case Role::kNumber:
      return kText;
    default:
      if (role == Role::kQuote && touches) {
        return kFullStopAndQuote;
      }
      return stage == kFullStopAndQuote || stage == kFullStopAndSpaces ? kSignThatNeedsLetter
                                                                       : kSigns;
  }
}

Stage NextStage(Stage stage, Role role) {
  using enum Stage;
  const bool is_letter = role == Role::kSmallLetter || role == Role::kOtherLetter;
  switch (stage) {
    case kParagraphEnd:
      return kOver;
    case kDanda:
      return role == Role::kSpace ? kDanda : kOver;
    case kEndMark:
      if (role >= Role::kFullStop && role <= Role::kQuote) {
        return kEndMark;
      }
      [[fallthrough]];
    case kEndMarkAndSpace:
      return role == Role::kSpace          ? kEndMarkAndSpace
             : role == Role::kParagraphEnd ? kParagraphEnd
                                           : kOver;
    case kSignThatNeedsLetter:
      return is_letter                                                             ? kConfirmed
             : role == Role::kSign || role == Role::kQuote || role == Role::kDanda ? kSigns
                                                                                   : kOver;
    default:
      break;
  }
  return role == Role::kFullStop       ? kFullStop
         : role == Role::kEndMark      ? kEndMark
         : role == Role::kParagraphEnd ? kParagraphEnd
         : stage != kText              ? AfterFullStop(stage, role)
         : role == Role::kDanda        ? kDanda
                                       : kText;
}

// Matches each word or number as Java's BreakIterator finds them, and each other character.
std::string WordPattern() {
  constexpr Text kKanji = R"(\u3005\u4e00-\u9fa5\uf900-\ufa2d)";
  constexpr Text kKatakana = R"(\u30a1-\u30fa\u30fd\u30fe)";
  constexpr Text kHiragana = R"(\u3041-\u3094\u309d\u309e)";
  constexpr Text kKanaMarks = R"(\u3099-\u309c\u30fb\u30fc)";
  constexpr Text kAccents = R"([\p{Mn}\p{Me}\p{Cf}]*+)";
  const std::string letters = fmt::format(R"((?:[\p{{L}}\p{{Mc}}&&[^{}{}{}{}]]{})++)", kKanji,
                                          kKatakana, kHiragana, kKanaMarks, kAccents);
  const std::string digits = fmt::format(R"((?:\p{{N}}{})++)", kAccents);
  const std::string word =
      fmt::format(R"({0}(?:[\p{{Pd}}\p{{Pc}}\u2027"'.]\p{{Cf}}*+{0})*+[\u0964\u0965]?)", letters);
  const std::string number = fmt::format(R"({0}(?:["',\u066b.]\p{{Cf}}*+{0})*+)", digits);
  const std::string tail =
      fmt::format(R"((?:{0}{1})*+(?:{0}[%&\u00a2\u066a\u2030\u2031]?)?)", number, word);
  return fmt::format(
      R"((?s)(?:(?:{0}|[\p{{Sc}}#.&&[^\u00a2]]\p{{Cf}}*+|(?=\p{{N}})){1}|[{2}][{2}\p{{Cf}}]*+)"
      R"(|[{5}]*+(?:[{3}][{3}{5}\p{{Cf}}]*+|[{4}][{4}{5}\p{{Cf}}]*+)|[{5}]++|.)\p{{Cf}}*+)",
      word, tail, kKanji, kKatakana, kHiragana, kKanaMarks);
}

// Removes the first sentence from `text`, which must not be empty.
Text TakeSentence(Text& text) {
  std::size_t size = 0;
  std::size_t likely_size = 0;  // If a letter confirms it.
  Stage stage = Stage::kText;
  for (Text rest = text; !rest.empty() && stage != Stage::kOver && stage != Stage::kConfirmed;) {
    const Role role = RoleOf(CodePointOf(TakeCharacter(rest)).value_or(0xFFFD));
    stage = role == Role::kIgnored ? stage : NextStage(stage, role);
    const std::size_t read = text.size() - rest.size();
    size = size == 0 || stage < Stage::kOver ? read : size;
    likely_size = stage >= Stage::kFullStop && stage < Stage::kSigns ? read : likely_size;
  }
  const Text sentence =
      text.substr(0, stage == Stage::kConfirmed || likely_size == text.size() ? likely_size : size);
  text.remove_prefix(sentence.size());
  return sentence;
}

// The words and numbers that start with a letter or a digit.
Value WordsOf(Text sentence, Regex& tokens) {
  std::vector<Value> words;
  for (bool found = tokens.Find(sentence); found; found = tokens.FindNext()) {
    const Text token = *tokens.Group(0);
    if (Text rest = token; Classify(TakeCharacter(rest)) <= CharacterKind::kDigit) {
      words.push_back(Value::String(std::string(token)));
    }
  }
  return Value::List(std::move(words));
}

BoundFunction BindSentences(const FunctionCall& call) {
  auto split = [tokens = Regex(WordPattern())](std::span<const Value> arguments) mutable {
    if (arguments[0].is_null()) {
      return Value();
    }
    std::vector<Value> sentences;
    for (Text rest = arguments[0].string(); !rest.empty();) {
      sentences.push_back(WordsOf(TakeSentence(rest), tokens));
    }
    return Value::List(std::move(sentences));
  };
  return Fixed({kString, kString, kString}, Type::Array(Type::Array(kString)),
               OverValues(std::move(split)), {Value(), Value()})(call);
}

}  // namespace

void AddSentences(Family family) {
  family.Scalar("sentences", "sentences(text[, language, country])",
                "An array of sentences, each an array of words. Ignores the locale.",
                BindSentences);
}

}  // namespace skep
