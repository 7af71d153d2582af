// What must hold of each parser, whatever its input. A property throws if it does not.
#pragma once

#include <algorithm>
#include <stdexcept>
#include <string>
#include <string_view>

#include "skep/error.h"

namespace skep::fuzz {

void CheckHiveql(std::string_view input);
void CheckDirectoryNames(std::string_view input);
void CheckTextTables(std::string_view input);
void CheckAvroFiles(std::string_view input);
void CheckIcebergMetadata(std::string_view input);
void CheckJavaPatterns(std::string_view input);
void CheckImportedText(std::string_view input);

// A seed is one line, so in those for text a tilde stands for a line break.
inline std::string WithLineBreaks(std::string_view input) {
  std::string text(input);
  std::ranges::replace(text, '~', '\n');
  return text;
}

inline void Require(bool holds, const std::string& what) {
  if (!holds) {
    throw std::logic_error(what);
  }
}

// Runs `parse`, which may refuse its input but not fail in any other way. False if it refused.
template <class Parse>
bool Accepts(const Parse& parse) {
  try {
    parse();
    return true;
  } catch (const Error& error) {
    Require(error.code() != ErrorCode::kInternal, error.what());
    return false;
  }
}

}  // namespace skep::fuzz
