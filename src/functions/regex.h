// Regular expressions in Java's syntax, run by PCRE2.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string_view>

namespace skep {

// Holds its last match, so each thread needs its own copy. Copies share the compiled pattern.
// Bytes that are not UTF-8 match as U+FFFD, as they do in Hive, but the groups keep them.
class Regex {
 public:
  // Throws kInvalidArgument for a bad pattern.
  explicit Regex(std::string_view pattern);
  Regex(const Regex& other);
  Regex& operator=(const Regex&) = delete;
  ~Regex();

  // Finds the first match. Throws kLimitExceeded if the pattern backtracks without end.
  bool Find(std::string_view text);
  // Finds the next match in the same text.
  bool FindNext();

  bool IsEmpty() const;
  int group_count() const;
  std::optional<int> GroupNumber(std::string_view name) const;
  // Part of the text; group 0 is the whole match. Nullopt for a group that took no part.
  std::optional<std::string_view> Group(int number) const;

 private:
  struct Pattern;
  struct Matcher;

  bool FindFrom(std::size_t offset, bool not_at_offset);

  std::shared_ptr<const Pattern> pattern_;
  std::unique_ptr<Matcher> matcher_;
  std::string_view text_;
};

}  // namespace skep
