// Filling a column, wherever its memory lies.
#pragma once

#include <cstddef>
#include <cstring>
#include <memory>
#include <string_view>
#include <type_traits>
#include <vector>

#include "skep/column.h"

namespace skep {

// Writes a flat column whose rows start out not NULL. Every row must be set, once.
class ColumnWriter {
 public:
  ColumnWriter(const ColumnWriter&) = delete;
  ColumnWriter& operator=(const ColumnWriter&) = delete;
  virtual ~ColumnWriter() = default;

  const Type& type() const { return type_; }

  // T is the physical type. Text is copied; a StringRef must outlive the column.
  template <class T>
  [[gnu::always_inline]] void Set(std::size_t row, const T& value) {
    if constexpr (std::is_convertible_v<const T&, std::string_view>) {
      const std::string_view text = value;
      StringRef::Store(data_ + row * sizeof(StringRef),
                       text.size() <= StringRef::kInlineSize ? text : Keep(text));
    } else {
      std::memcpy(data_ + row * sizeof(T), &value, sizeof(T));
    }
  }

  // Narrows to the column's integer width.
  void SetInteger(std::size_t row, Int128 value);
  void SetValue(std::size_t row, const Value& value);
  // Copies a row of a column of the same physical shape.
  [[gnu::always_inline]] void SetFrom(std::size_t row, const ColumnView& source,
                                      std::size_t source_row) {
    if (source.IsNull(source_row)) {
      SetNull(row);
    } else if (physical_ == Physical::kString) {
      const auto text = source.Get<std::string_view>(source_row);
      text.size() <= StringRef::kInlineSize ? Set(row, source.Get<StringRef>(source_row))
                                            : Set(row, text);
    } else {
      SetFromOtherThanText(row, source, source_row);
    }
  }

  // A NULL struct's fields become NULL too.
  virtual void SetNull(std::size_t row) = 0;

  // Makes `row` a list of `length` elements and returns the row of child(0) to put the first in.
  virtual std::size_t SetList(std::size_t row, std::size_t length) = 0;

  ColumnWriter& child(std::size_t index) { return *children_[index]; }

  // For tight loops. A child's data moves when its parent's SetList is called.
  std::byte* data() { return data_; }

 protected:
  explicit ColumnWriter(Type type) : type_(std::move(type)), physical_(type_.physical()) {}

  // Memory for strings that lives as long as the column's content.
  virtual char* Allocate(std::size_t size) = 0;
  void ForgetStringSpace() { space_left_ = 0; }

  std::byte* data_ = nullptr;
  std::vector<std::unique_ptr<ColumnWriter>> children_;

 private:
  [[gnu::always_inline]] std::string_view Keep(std::string_view text) {
    if (text.size() > space_left_) {
      AddStringSpace(text.size());
    }
    char* copy = space_;
    space_ += text.size();
    space_left_ -= text.size();
    std::memcpy(copy, text.data(), text.size());
    return {copy, text.size()};
  }
  void SetFromOtherThanText(std::size_t row, const ColumnView& source, std::size_t source_row);
  void AddStringSpace(std::size_t at_least);

  Type type_;
  Physical physical_;
  char* space_ = nullptr;
  std::size_t space_left_ = 0;
  std::size_t next_space_size_ = 256;
};

// A column that owns its memory.
class ColumnBuffer final : public ColumnWriter {
 public:
  ColumnBuffer(const Type& type, std::size_t capacity);

  void SetNull(std::size_t row) override;
  std::size_t SetList(std::size_t row, std::size_t length) override;

  // Valid until the next write.
  ColumnView View() const;
  // Readies it for another batch.
  void Clear();

 private:
  char* Allocate(std::size_t size) override;
  void Reserve(std::size_t capacity);
  ColumnBuffer& buffer(std::size_t index) const;

  std::size_t capacity_ = 0;
  std::size_t elements_ = 0;
  bool has_nulls_ = false;
  std::vector<std::uint64_t> values_;
  std::vector<std::uint64_t> validity_;
  std::vector<std::unique_ptr<char[]>> strings_;
};

// Calls `visit` with a value of the C++ type that stands for a primitive physical type.
template <class Visit>
decltype(auto) VisitPrimitive(Physical physical, Visit&& visit) {
  switch (physical) {
    case Physical::kBool:
      return visit(bool{});
    case Physical::kInt8:
      return visit(std::int8_t{});
    case Physical::kInt16:
      return visit(std::int16_t{});
    case Physical::kInt32:
      return visit(std::int32_t{});
    case Physical::kInt64:
      return visit(std::int64_t{});
    case Physical::kInt128:
      return visit(Int128{});
    case Physical::kFloat:
      return visit(float{});
    case Physical::kDouble:
      return visit(double{});
    default:
      return visit(std::string_view{});
  }
}

}  // namespace skep
