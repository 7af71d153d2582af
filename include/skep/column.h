// Read-only views of columns. They match DuckDB's vectors byte for byte, so that functions, file
// writers and callers work on its data with no copy and without its headers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <type_traits>
#include <vector>

#include "skep/type.h"
#include "skep/value.h"

namespace skep {

// As memcpy, but with no call for a short text.
[[gnu::always_inline]] inline void CopyText(char* target, std::string_view text) {
  const std::size_t size = text.size();
  const auto copy_both_ends = [&](std::size_t width) {
    std::memcpy(target, text.data(), width);
    std::memcpy(target + size - width, text.data() + size - width, width);
  };
  if (size > 16) {
    std::memcpy(target, text.data(), size);
  } else if (size >= 8) {
    copy_both_ends(8);
  } else if (size >= 4) {
    copy_both_ends(4);
  } else if (size > 0) {
    target[0] = text[0];
    target[size / 2] = text[size / 2];
    target[size - 1] = text[size - 1];
  }
}

// A string in a column. A short one lies inside; a longer one is pointed at, and not owned.
class StringRef {
 public:
  static constexpr std::size_t kInlineSize = 12;

  StringRef() = default;
  explicit StringRef(std::string_view text) { Store(this, text); }

  // Makes one at `place`, which need not be aligned. It is put together in registers, since a copy
  // of bytes that have just been written one by one would stall.
  [[gnu::always_inline]] static void Store(void* place, std::string_view text) {
    const std::size_t size = text.size();
    const auto four_at = [&](std::size_t offset) {
      std::uint32_t word = 0;
      std::memcpy(&word, text.data() + offset, sizeof word);
      return std::uint64_t{word};
    };
    const auto byte_at = [&](std::size_t offset) {
      return std::uint64_t{static_cast<unsigned char>(text[offset])} << (8 * offset);
    };
    std::uint64_t prefix = 0;
    std::uint64_t rest = 0;
    if (size > kInlineSize) {
      prefix = four_at(0);
      rest = reinterpret_cast<std::uintptr_t>(text.data());
    } else if (size >= 4) {
      const std::size_t second = size < 8 ? size - 4 : 4;
      prefix = four_at(0);
      rest = four_at(second) >> (32 - 8 * second) | four_at(size - 4) >> (8 * (8 + second - size))
                                                                             << 32;
    } else if (size > 0) {
      prefix = byte_at(0) | byte_at(size / 2) | byte_at(size - 1);
    }
    const std::uint64_t head = static_cast<std::uint32_t>(size) | prefix << 32;
    std::memcpy(place, &head, sizeof head);
    std::memcpy(static_cast<char*>(place) + sizeof head, &rest, sizeof rest);
  }

  friend bool operator==(const StringRef& left, const StringRef& right) {
    if (left.size_ <= kInlineSize) {
      return std::memcmp(&left, &right, sizeof left) == 0;  // The unused bytes are zero.
    }
    return left.view() == right.view();
  }

  // Valid only while this object stays where it is.
  std::string_view view() const {
    if (size_ <= kInlineSize) {
      return {bytes_, size_};
    }
    const char* pointer = nullptr;
    std::memcpy(static_cast<void*>(&pointer), bytes_ + kPrefixSize, sizeof pointer);
    return {pointer, size_};
  }

 private:
  static constexpr std::size_t kPrefixSize = 4;

  std::uint32_t size_ = 0;
  char bytes_[kInlineSize] = {};
};

// The rows of the child column that make up one array or map.
struct ListEntry {
  std::uint64_t offset;
  std::uint64_t length;
};

struct ColumnView {
  Type type;
  const std::byte* data = nullptr;
  const std::uint32_t* selection = nullptr;  // Row to slot. Null if they are the same.
  const std::uint64_t* validity = nullptr;   // A bit a slot, clear for NULL. Null if none is.
  bool constant = false;                     // A hint: `selection` sends every row to slot 0.
  // As Type::children(). A struct's fields have the struct's rows; a list's entries name rows of
  // its one child.
  std::vector<ColumnView> children;

  [[gnu::always_inline]] std::size_t Slot(std::size_t row) const {
    return selection != nullptr ? selection[row] : row;
  }

  [[gnu::always_inline]] bool IsNull(std::size_t row) const {
    if (validity == nullptr) {
      return false;
    }
    const std::size_t slot = Slot(row);
    return ((validity[slot / 64] >> (slot % 64)) & 1U) == 0;
  }

  // T is the physical type, with std::string_view for strings. The row must not be NULL.
  template <class T>
  [[gnu::always_inline]] T Get(std::size_t row) const {
    if constexpr (std::is_same_v<T, std::string_view>) {
      return reinterpret_cast<const StringRef*>(data)[Slot(row)].view();
    } else {
      T value;  // Copied, because 128-bit integers are only 8-byte aligned.
      std::memcpy(&value, data + Slot(row) * sizeof(T), sizeof(T));
      return value;
    }
  }

  // Reads any integer width, such as a decimal of either size.
  Int128 GetInteger(std::size_t row) const;
  Value GetValue(std::size_t row) const;
};

// No batch has more rows than this.
inline constexpr std::size_t kBatchRows = 2048;

struct Batch {
  std::size_t rows = 0;
  std::vector<ColumnView> columns;
};

}  // namespace skep
