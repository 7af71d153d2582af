// Builds one result at a time. Unlike a std::string, it appends a short text without a call.
#pragma once

#include <cstring>
#include <string_view>
#include <vector>

#include "skep/column.h"

namespace skep {

class TextBuffer {
 public:
  std::size_t size() const { return size_; }
  operator std::string_view() const { return {bytes_.data(), size_}; }

  void clear() { size_ = 0; }
  void Shorten(std::size_t size) { size_ = size; }

  // Makes it longer by `count` bytes, which the caller fills.
  [[gnu::always_inline]] char* Extend(std::size_t count) {
    if (size_ + count + kSlack > bytes_.size()) [[unlikely]] {
      bytes_.resize(size_ + count + kSlack);
    }
    size_ += count;
    return bytes_.data() + size_ - count;
  }

  [[gnu::always_inline]] void operator+=(char byte) { *Extend(1) = byte; }
  [[gnu::always_inline]] void operator+=(std::string_view text) {
    CopyText(Extend(text.size()), text);
  }

  // The row must not be NULL. A short text lies in a slot of a fixed size, which is copied whole.
  [[gnu::always_inline]] void Append(const ColumnView& column, std::size_t row) {
    const auto text = column.Get<std::string_view>(row);
    char* const target = Extend(text.size());
    text.size() <= kSlack ? std::memcpy(target, text.data(), kSlack)
                          : std::memcpy(target, text.data(), text.size());
  }

 private:
  static constexpr std::size_t kSlack = StringRef::kInlineSize;

  std::vector<char> bytes_;
  std::size_t size_ = 0;
};

}  // namespace skep
