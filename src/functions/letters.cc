#include "functions/letters.h"

#include <algorithm>
#include <span>
#include <utility>

#include <utf8proc.h>

#include "base/byte_search.h"
#include "types/utf8.h"

namespace skep {
namespace {

// Letters that got a case after Unicode 6.2, which is Java 8's. Georgian's capitals are among them.
bool HasLateCase(std::int32_t code_point) {
  constexpr std::pair<std::int32_t, std::int32_t> kRanges[] = {
      {0x37F, 0x37F},   {0x528, 0x52F},   {0x13F5, 0x1CBF}, {0x2C2F, 0x2C2F},  {0x2C5F, 0x2C5F},
      {0xA698, 0xA69B}, {0xA794, 0xA79F}, {0xA7AB, 0xABBF}, {0x104B0, 0x1E943}};
  return code_point >= kRanges[0].first && std::ranges::any_of(kRanges, [=](const auto& range) {
           return code_point >= range.first && code_point <= range.second;
         });
}

std::int32_t MapCase(std::int32_t code_point, std::int32_t (*map)(std::int32_t)) {
  constexpr std::int32_t kSharpS = 0xDF;
  const std::int32_t mapped = map(code_point);
  const bool stays = mapped == code_point || code_point == kSharpS || HasLateCase(code_point) ||
                     HasLateCase(mapped);
  return stays ? code_point : mapped;
}

// Calls `append(code_point, offset)` for each character, unless the text is ASCII.
template <class Append>
void AppendMapped(std::string& out, std::string_view text, char first, char last, Append append) {
  const auto flip = [=](char c) {
    return c >= first && c <= last ? static_cast<char>(c ^ 0x20) : c;
  };
  if (IsAscii(text)) {
    out.resize(out.size() + text.size());
    CopyFlippingCase(out.data() + out.size() - text.size(), text, first);
    return;
  }
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view character = TakeCharacter(rest);
    if (const auto code_point = character.size() > 1 ? CodePointOf(character) : std::nullopt) {
      append(*code_point, character.data() - text.data());
    } else {
      std::ranges::transform(character, std::back_inserter(out), flip);
    }
  }
}

// Whether the word that reaches one end of `text` has a letter with case in `text`.
bool WordHasCasedLetter(std::string_view text, bool backwards) {
  const auto take = [&] {
    const std::string_view character = (backwards ? LastCharacters : FirstCharacters)(text, 1);
    backwards ? text.remove_suffix(character.size()) : text.remove_prefix(character.size());
    return character.empty() ? 0 : CodePointOf(character).value_or(0);
  };
  for (bool after_letter = true; !text.empty();) {
    const std::int32_t code_point = take();
    const utf8proc_category_t category = utf8proc_category(code_point);
    if (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LT) {
      return true;
    }
    const bool joins = category == UTF8PROC_CATEGORY_PC || category == UTF8PROC_CATEGORY_PD ||
                       code_point == '.' || code_point == '\'' || code_point == '"';
    const bool inside = (category >= UTF8PROC_CATEGORY_LM && category <= UTF8PROC_CATEGORY_NO) ||
                        category == UTF8PROC_CATEGORY_CF;
    if (!inside && !(joins && after_letter)) {
      return false;
    }
    after_letter = inside && category != UTF8PROC_CATEGORY_ND;
  }
  return false;
}

}  // namespace

void CopyFlippingCase(char* target, std::string_view ascii, char first_letter) {
  // A byte's top bit says whether adding to it has reached 128. The last word may overlap another.
  const auto by_words = [&]<class Word>(Word) {
    constexpr Word kOnes = static_cast<Word>(0x0101010101010101);
    const auto flip_at = [&](std::size_t at) {
      const auto word = LoadWord<Word>(ascii.data() + at);
      const Word from_first = word + kOnes * (0x80 - first_letter);
      const Word past_last = word + kOnes * (0x80 - first_letter - 26);
      const Word flipped = word ^ (from_first & ~past_last & kOnes << 7) >> 2;
      std::memcpy(target + at, &flipped, sizeof flipped);
    };
    for (std::size_t at = 0; at + sizeof(Word) < ascii.size(); at += sizeof(Word)) {
      flip_at(at);
    }
    flip_at(ascii.size() - sizeof(Word));
  };
  if (ascii.size() >= 8) {
    by_words(std::uint64_t{});
  } else if (ascii.size() >= 4) {
    by_words(std::uint32_t{});
  } else if (!ascii.empty()) {
    by_words(std::uint8_t{});
  }
}

std::int32_t SimpleUpperCase(std::int32_t code_point) {
  return MapCase(code_point, utf8proc_toupper);
}

std::int32_t SimpleLowerCase(std::int32_t code_point) {
  return MapCase(code_point, utf8proc_tolower);
}

std::int32_t SimpleTitleCase(std::int32_t code_point) {
  return MapCase(code_point, utf8proc_totitle);
}

void AppendUpperCase(std::string& out, std::string_view text) {
  AppendMapped(out, text, 'a', 'z', [&](std::int32_t code_point, std::size_t) {
    // A small letter whose capital is several letters, such as a ligature, folds to as many.
    std::int32_t folded[4];
    const auto count =
        utf8proc_decompose_char(code_point, folded, std::ssize(folded), UTF8PROC_CASEFOLD, nullptr);
    if (count < 2 || utf8proc_category(code_point) == UTF8PROC_CATEGORY_LU) {
      return AppendCodePoint(out, SimpleUpperCase(code_point));
    }
    for (const std::int32_t part : std::span(folded, count)) {
      AppendCodePoint(out, SimpleUpperCase(part));
    }
  });
}

void AppendLowerCase(std::string& out, std::string_view text) {
  constexpr std::int32_t kDottedCapitalI = 0x130;
  constexpr std::int32_t kCapitalSigma = 0x3A3;
  AppendMapped(out, text, 'A', 'Z', [&](std::int32_t code_point, std::size_t offset) {
    if (code_point == kDottedCapitalI) {
      out += "i\u0307";
    } else if (code_point == kCapitalSigma && WordHasCasedLetter(text.substr(0, offset), true) &&
               !WordHasCasedLetter(text.substr(offset + 2), false)) {
      out += "ς";
    } else {
      AppendCodePoint(out, SimpleLowerCase(code_point));
    }
  });
}

std::string JavaLowerCase(std::string_view text) {
  std::string lower;
  AppendLowerCase(lower, text);
  return lower;
}

CharacterKind Classify(std::string_view character) {
  const std::int32_t code_point = CodePointOf(character).value_or(0);
  switch (utf8proc_category(code_point)) {
    case UTF8PROC_CATEGORY_LU:
      return CharacterKind::kUpper;
    case UTF8PROC_CATEGORY_LL:
      return CharacterKind::kLower;
    case UTF8PROC_CATEGORY_LT:
    case UTF8PROC_CATEGORY_LM:
    case UTF8PROC_CATEGORY_LO:
      return CharacterKind::kOtherLetter;
    case UTF8PROC_CATEGORY_ND:
      return CharacterKind::kDigit;
    case UTF8PROC_CATEGORY_ZS:
    case UTF8PROC_CATEGORY_ZL:
    case UTF8PROC_CATEGORY_ZP: {
      const bool no_break = code_point == 0xA0 || code_point == 0x2007 || code_point == 0x202F;
      return no_break ? CharacterKind::kOther : CharacterKind::kSpace;
    }
    default: {
      const bool space =
          (code_point >= '\t' && code_point <= '\r') || (code_point >= 0x1C && code_point <= 0x1F);
      return space ? CharacterKind::kSpace : CharacterKind::kOther;
    }
  }
}

}  // namespace skep
