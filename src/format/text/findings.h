// What was odd in the text that a scan read, and what to tell the user about it.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "format/text/dialect.h"

namespace skep::text {

// In the order in which they are told. A finding's sample is the line or value, unless noted.
enum class Cause {
  kWideEncoding,  // Counts files.
  kSeparator,     // Counts files. The sample is the other separator.
  kTitle,         // Counts files.
  kHeader,
  kInnerHeader,  // As left by concatenating files.
  kBlankLine,
  kEmptyRow,  // Nothing but separators.
  kUnmatchedLine,
  kMalformedJson,
  kUnknownKeys,
  kTrailingText,
  kSurplus,  // Looked for only by a lossless read. The sample is the field, key or value.
  // The rest are counted for each column.
  kOpenQuote,
  kQuotes,
  kLostEscape,
  kEncoding,
  kBadValue,
  kAlteredValue,
};

struct Oddity {
  Cause cause;
  std::size_t column = 0;

  auto operator<=>(const Oddity&) const = default;
};

// How often an oddity was seen, and the first case.
struct Finding {
  std::int64_t count = 0;
  std::string path;
  std::int64_t range_offset = 0;
  std::int64_t row = 0;              // Among the lines of that range.
  std::optional<std::int64_t> line;  // In the file, once the lines before the range are known.
  std::string sample;
  Type type;  // Of a value: what it was meant to be.
};

using Findings = std::map<Oddity, Finding>;

// The first case is the same in whatever order the readers finish.
void MergeFindings(Findings& findings, const Findings& others);

// A line for each finding, with its remedy.
std::vector<std::string> Describe(const Findings& findings, const FileSchema& schema,
                                  const Dialect& dialect);

// The start of `text` in quotes, fit for a terminal whatever its bytes.
std::string QuoteSample(std::string_view text);

// Whether `text` is a word that other programs write for a missing value.
bool IsNullWord(std::string_view text);

}  // namespace skep::text
