// Turns rows into lines. There is one kind for each SerDe that Hive can write with.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "format/text/dialect.h"

namespace skep::text {

// Why some values will not read back as they were written. It names no file or count, so that all
// the writers of a statement say the same.
struct Misfit {
  std::string problem;  // Starts in lower case, and has no full stop.
  std::string remedy;
};

// Whether a table's timestamp.formats would take a timestamp's usual text for another time.
inline bool IsMisreadTimestamp(const Dialect& dialect, std::string_view text, Int128 value) {
  return dialect.timestamp_formats.Parse(text).value_or(value) != value;
}

// The bytes of rows or values, each followed by a line break.
struct EncodedLines {
  std::string text;
  std::vector<std::size_t> ends;

  void End() {
    ends.push_back(text.size());
    text += '\n';
  }
  std::string_view operator[](std::size_t index) const {
    const std::size_t start = index == 0 ? 0 : ends[index - 1] + 1;
    return std::string_view(text).substr(start, ends[index] - start);
  }
};

// Safe to share between threads.
class LineEncoder {
 public:
  virtual ~LineEncoder() = default;

  // Appends a line for each row, in UTF-8, as Hive would. Returns the first misfit among them.
  virtual std::optional<Misfit> Encode(const Batch& batch, EncodedLines& lines) const = 0;
};

// The arguments must outlive the result.
std::unique_ptr<LineEncoder> MakeDelimitedEncoder(const FileSchema& schema, const Dialect& dialect);
std::unique_ptr<LineEncoder> MakeCsvEncoder(const FileSchema& schema, const Dialect& dialect);
std::unique_ptr<LineEncoder> MakeJsonEncoder(const FileSchema& schema, const Dialect& dialect);
// Throws unless it is contrib's SerDe, with an output.format.string.
std::unique_ptr<LineEncoder> MakeRegexEncoder(const FileSchema& schema, const Dialect& dialect);

}  // namespace skep::text
