// What must hold of each parser, whatever its input. A property throws if it does not.
#pragma once

#include <algorithm>
#include <charconv>
#include <stdexcept>
#include <string>
#include <string_view>

#include "skep/error.h"

namespace skep::fuzz {

void CheckHiveql(std::string_view input);
void CheckDirectoryNames(std::string_view input);
void CheckTextTables(std::string_view input);
void CheckAvroFiles(std::string_view input);
void CheckHadoopFiles(std::string_view input);
void CheckFramedStreams(std::string_view input);
void CheckParquetPages(std::string_view input);
void CheckClusterFiles(std::string_view input);
void CheckIcebergMetadata(std::string_view input);
void CheckJavaPatterns(std::string_view input);
void CheckImportedText(std::string_view input);

// A seed is one line, so in those for text a tilde stands for a line break.
inline std::string WithLineBreaks(std::string_view input) {
  std::string text(input);
  std::ranges::replace(text, '~', '\n');
  return text;
}

// In those for binary formats, "%" and two hexadecimal digits stand for a byte.
inline std::string WithBytes(std::string_view input) {
  std::string bytes;
  for (std::size_t at = 0; at < input.size(); ++at) {
    const std::string_view digits = input.substr(at + 1, 2);
    unsigned char byte = 0;
    const bool is_escape =
        input[at] == '%' &&
        std::from_chars(digits.begin(), digits.end(), byte, 16).ptr == digits.begin() + 2;
    bytes += is_escape ? static_cast<char>(byte) : input[at];
    at += is_escape ? 2 : 0;
  }
  return bytes;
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
