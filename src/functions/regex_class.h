// The character classes of Java's regular expressions, spelled for PCRE2.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "functions/unicode_blocks.h"

namespace skep {

// Which letters match their other case.
enum class CaseFolding { kNone, kAscii, kUnicode };

class RegexClass {
 public:
  RegexClass() = default;  // Empty.
  static RegexClass Of(std::int32_t code_point, CaseFolding folding);
  static RegexClass Of(CodePointRange range, CaseFolding folding);
  // What \d, \s, \w, \h, \v or one of their capitals stands for. `unicode` is the flag (?U).
  static std::optional<RegexClass> OfEscape(std::int32_t letter, bool unicode);
  // What \p{name} stands for. An unknown script is left for PCRE2 to refuse.
  static std::optional<RegexClass> OfProperty(std::string_view name, bool unicode);

  void Add(const RegexClass& other);
  RegexClass Complement() const;
  RegexClass Intersection(const RegexClass& other) const;

  // A pattern of one atom that matches one character of the set.
  std::string Pattern() const;

 private:
  // A leading '^' negates the items.
  explicit RegexClass(std::string_view items);

  void AddRange(CodePointRange range);
  // For a set that no plain class can spell. PCRE2's own nested classes and operators are no use:
  // version 10.47 refuses them in a pattern that has a lookbehind.
  static RegexClass OfPattern(std::string pattern);

  enum class Form { kItems, kAllButItems, kPattern };

  std::string text_;  // Items are what stands between the brackets of a class.
  Form form_ = Form::kItems;
};

}  // namespace skep
