// Translates a regular expression from the syntax and meaning of Java 8 to those of PCRE2.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace skep {

// Each pattern is for PCRE2_UTF, with LF for the newline.
struct TranslatedRegex {
  // What stands for no bound on a repetition in a lookbehind, where PCRE2 needs one.
  static constexpr std::size_t kLongestLookbehind = 60'000;

  // Right for any text.
  std::string general;
  // Faster, since it uses PCRE2's own . ^ $ and \b. Right for ASCII text that has no CR, and for
  // other text unless one of the next two applies.
  std::string quick;
  bool minds_line_ends = false;   // `quick` is wrong if the text has a line end other than LF.
  bool minds_word_edges = false;  // `quick` is wrong if the text is not ASCII.

  bool continues_last_match = false;  // It has \G.
  bool looks_far_behind = false;      // It is wrong for text longer than kLongestLookbehind.
  // An assertion within a lookbehind looks ahead. PCRE2's JIT would hide the text there from it.
  bool needs_interpreter = false;
  int group_count = 0;
  std::map<std::string, int, std::less<>> group_numbers;
};

// Throws kInvalidArgument for what Java refuses, though a few faults are left for PCRE2 to find.
TranslatedRegex TranslateRegex(std::string_view pattern);

[[noreturn]] void ThrowBadRegex(std::string_view pattern, std::string_view problem);

}  // namespace skep
