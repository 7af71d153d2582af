// Finds the lines and fields of a block with vector instructions.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace skep::text {

struct Block;

// Where one field lies in each of a run of lines.
struct FieldColumn {
  const char* text;
  const std::int32_t* bounds;
  std::size_t stride;
  std::size_t rows;

  const char* begin(std::size_t row) const { return text + (bounds[row * stride] + 1); }
  // -1 if the line has too few fields.
  std::int32_t size(std::size_t row) const {
    return bounds[row * stride + 1] - bounds[row * stride] - 1;
  }
};

class LineSplitter {
 public:
  // Looks for a line's first `separators` separators only, so that the field with that index is
  // the rest of the line.
  LineSplitter(char separator, std::optional<char> escape, std::size_t separators);

  // Splits at least one and at most `max_rows` lines off the front of the block, and returns how
  // many. What follows describes those lines.
  std::size_t Split(Block& block, std::size_t max_rows);

  std::size_t rows() const { return rows_; }
  std::size_t blank_lines() const { return blank_lines_; }
  FieldColumn field(std::size_t index) const { return {text_, &bounds_[index], stride_, rows_}; }
  std::string_view line(std::size_t row) const {
    return {field(0).begin(row), text_ + bounds_[(row + 1) * stride_ - 1]};
  }

 private:
  char separator_;
  std::optional<char> escape_;
  // For each line: the offset before its start, those of its separators, and that of its end,
  // which also stands in for separators that it lacks.
  std::vector<std::int32_t> bounds_;
  std::size_t stride_;
  std::size_t capacity_;
  const char* text_ = nullptr;
  std::size_t rows_ = 0;
  std::size_t blank_lines_ = 0;
};

// The same for one value and one separator at a time: the offset of the first `separator` that is
// not escaped, or else the size of `text`.
inline std::size_t FindSeparator(std::string_view text, char separator,
                                 std::optional<char> escape) {
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == separator) {
      return i;
    }
    i += text[i] == escape ? 1 : 0;
  }
  return text.size();
}

// Removes the first field from `rest`, which becomes nullopt when no separator follows it.
inline std::string_view TakeField(std::optional<std::string_view>& rest, char separator,
                                  std::optional<char> escape) {
  const std::string_view text = *rest;
  const std::size_t end = FindSeparator(text, separator, escape);
  rest = end < text.size() ? std::optional(text.substr(end + 1)) : std::nullopt;
  return text.substr(0, end);
}

// The same for a separator of any size, which nothing escapes.
inline std::string_view TakeField(std::optional<std::string_view>& rest,
                                  std::string_view separator) {
  const std::string_view text = *rest;
  const std::size_t end = text.find(separator);
  rest = end < text.size() ? std::optional(text.substr(end + separator.size())) : std::nullopt;
  return text.substr(0, end);
}

}  // namespace skep::text
