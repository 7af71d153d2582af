// Finds sentences and words as Java's BreakIterator does in English.
#pragma once

#include <string_view>
#include <vector>

#include "functions/regex.h"

namespace skep {

// Removes the first sentence from `text`, which must not be empty.
std::string_view TakeSentence(std::string_view& text);

// Each thread needs its own copy.
class WordFinder {
 public:
  WordFinder();

  // The words and numbers that start with a letter or a digit.
  std::vector<std::string_view> Find(std::string_view sentence);

 private:
  Regex token_;
};

}  // namespace skep
