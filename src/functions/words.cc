// How alike words are, in spelling and in sound.
#include <numeric>

#include "functions/families.h"
#include "functions/letters.h"
#include "types/utf8.h"

namespace skep {
namespace {

using enum TypeKind;

Kernel EditDistanceKernel() {
  return Strict([columns = std::vector<Text>(), costs = std::vector<std::int32_t>()](
                    Text left, Text right) mutable {
    for (columns.clear(); !right.empty();) {
      columns.push_back(TakeCharacter(right));
    }
    costs.resize(columns.size() + 1);
    std::iota(costs.begin(), costs.end(), 0);
    while (!left.empty()) {
      const Text character = TakeCharacter(left);
      std::int32_t diagonal = costs[0]++;
      for (std::size_t i = 0; i < columns.size(); ++i) {
        const std::int32_t swap = diagonal + (columns[i] == character ? 0 : 1);
        diagonal = costs[i + 1];
        costs[i + 1] = std::min({swap, diagonal + 1, costs[i] + 1});
      }
    }
    return costs.back();
  });
}

// False for a letter outside English.
bool AppendSoundex(std::string& out, Text text) {
  constexpr Text kCodes = "01230120022455012623010202";
  constexpr std::size_t kLength = 4;
  std::string upper;
  AppendUpperCase(upper, text);
  text = upper;
  for (char previous = 0; !text.empty() && out.size() < kLength;) {
    const Text character = TakeCharacter(text);
    if (Classify(character) > CharacterKind::kOtherLetter) {
      continue;
    }
    if (character.size() > 1) {
      return false;
    }
    const char letter = character[0];
    const char code = kCodes[letter - 'A'];
    if (out.empty()) {
      out += letter;
    } else if (code != '0' && code != previous) {
      out += code;
    }
    previous = letter == 'H' || letter == 'W' ? previous : code;
  }
  out.resize(out.empty() ? 0 : kLength, '0');
  return true;
}

}  // namespace

void AddWords(Family family) {
  family.Scalar("levenshtein", "levenshtein(a, b)",
                "The fewest insertions, deletions and substitutions that turn a into b.",
                Fixed({kString, kString}, kInt, EditDistanceKernel()));
  family.Scalar("soundex", "soundex(text)", "The Soundex code of an English name.",
                Fixed({kString}, kString, Strict(AppendSoundex)));
}

}  // namespace skep
