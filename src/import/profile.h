// What all the values of one column have in common, in constant space.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "import/input_text.h"
#include "import/spelled_numbers.h"
#include "import/spelled_times.h"

namespace skep::importing {

// How many values were of some kind, and the first of them.
struct Tally {
  std::int64_t count = 0;
  std::string text;
  std::string place;

  void Add(std::string_view value, Place where);
  // Such as "/data/a.csv line 7 has 'x'".
  std::string Example() const;
  explicit operator bool() const { return count > 0; }
};

// Of the numbers, if they are read with one of the two decimal marks.
struct NumberFacts {
  Tally misfits;  // Which only the other mark reads.
  int whole_digits = 0;
  int scale = 0;
  bool has_mark = false;
  bool fits_bigint = true;
  bool fits_double = true;

  void Add(const SpelledNumber& number);
  // The first of BIGINT, DECIMAL and DOUBLE that loses nothing.
  std::optional<Type> BestType(bool has_non_finite) const;
};

// Hashes of facts about a file, by which to tell whether another has shown them already.
struct Traits {
  static std::uint64_t Of(std::string_view text) { return std::hash<std::string_view>()(text); }
  static std::uint64_t Of(std::uint64_t subject, std::uint64_t fact);

  void Add(std::uint64_t subject, std::uint64_t fact) { hashes.push_back(Of(subject, fact)); }

  std::vector<std::uint64_t> hashes;
};

struct Profile {
  // In JSON only what has no quotes is a number or a boolean for certain.
  enum class Origin { kCsv, kJsonLiteral, kJsonString };

  // For a value that is not NULL.
  void Add(std::string_view text, Origin origin, Place place, const ImportOptions& options);

  const NumberFacts& numbers_with(char mark) const { return number_facts[mark == ',' ? 1 : 0]; }
  // The type in which a SerDe reads every value as it is meant. It may be STRING.
  Type PlainType() const;
  // All that PlainType goes by. `column` tells them from those of other profiles.
  void AddTraits(std::uint64_t column, Traits& traits) const;

  // Each value is one of these.
  Tally null_words;
  Tally infinities;
  Tally truths;
  Tally numbers;
  Tally codes;
  Tally times;
  Tally others;

  bool all_plain = true;
  bool all_quoted = true;  // They are JSON strings.

  std::array<NumberFacts, 2> number_facts;  // With a point, and with a comma.
  Tally two_way_numbers;                    // Which the two marks read differently.
  std::string unit;
  Tally other_units;
  bool has_exponents = false;

  std::array<Tally, kDateOrders.size()> misfit_times;  // Which are no day in that order.
  Tally two_way_times;
  Tally clock_times;
  Tally zoned_times;
  Tally unzoned_clock_times;
  Tally short_years;

 private:
  bool AddNumber(std::string_view text, Origin origin, Place place);
  bool AddTime(std::string_view text, Place place, const ImportOptions& options);
};

}  // namespace skep::importing
