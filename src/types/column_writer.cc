#include "types/column_writer.h"

#include <algorithm>

namespace skep {

void ColumnWriter::SetInteger(std::size_t row, Int128 value) {
  switch (physical_) {
    case Physical::kInt8:
      return Set(row, static_cast<std::int8_t>(value));
    case Physical::kInt16:
      return Set(row, static_cast<std::int16_t>(value));
    case Physical::kInt32:
      return Set(row, static_cast<std::int32_t>(value));
    case Physical::kInt64:
      return Set(row, static_cast<std::int64_t>(value));
    default:
      return Set(row, value);
  }
}

void ColumnWriter::SetValue(std::size_t row, const Value& value) {
  if (value.is_null()) {
    return SetNull(row);
  }
  switch (physical_) {
    case Physical::kBool:
      return Set(row, value.boolean());
    case Physical::kFloat:
      return Set(row, static_cast<float>(value.real()));
    case Physical::kDouble:
      return Set(row, value.real());
    case Physical::kString:
      return Set(row, value.string());
    case Physical::kList: {
      std::size_t element = SetList(row, value.items().size());
      for (const Value& item : value.items()) {
        child(0).SetValue(element++, item);
      }
      return;
    }
    case Physical::kStruct:
      for (std::size_t i = 0; i < children_.size(); ++i) {
        child(i).SetValue(row, value.items()[i]);
      }
      return;
    default:
      return SetInteger(row, value.integer());
  }
}

void ColumnWriter::SetFromOtherThanText(std::size_t row, const ColumnView& source,
                                        std::size_t source_row) {
  if (physical_ == Physical::kList) {
    const auto entry = source.Get<ListEntry>(source_row);
    const std::size_t first = SetList(row, entry.length);
    for (std::size_t i = 0; i < entry.length; ++i) {
      child(0).SetFrom(first + i, source.children[0], entry.offset + i);
    }
  } else if (physical_ == Physical::kStruct) {
    for (std::size_t i = 0; i < children_.size(); ++i) {
      child(i).SetFrom(row, source.children[i], source_row);
    }
  } else {
    VisitPrimitive(physical_, [&]<class T>(T) { Set(row, source.Get<T>(source_row)); });
  }
}

void ColumnWriter::AddStringSpace(std::size_t at_least) {
  constexpr std::size_t kLargestStep = std::size_t{64} << 10;
  space_left_ = std::max(at_least, next_space_size_);
  space_ = Allocate(space_left_);
  next_space_size_ = std::min(next_space_size_ * 4, kLargestStep);
}

ColumnBuffer::ColumnBuffer(const Type& type, std::size_t capacity) : ColumnWriter(type) {
  for (const Field& field : type.children()) {
    children_.push_back(std::make_unique<ColumnBuffer>(field.type, 0));
  }
  Reserve(capacity);
}

ColumnBuffer& ColumnBuffer::buffer(std::size_t index) const {
  return static_cast<ColumnBuffer&>(*children_[index]);
}

void ColumnBuffer::Reserve(std::size_t capacity) {
  if (capacity <= capacity_) {
    return;
  }
  capacity_ = std::max(capacity, capacity_ * 2);
  values_.resize((capacity_ * WidthOf(type().physical()) + 7) / 8);
  validity_.resize((capacity_ + 63) / 64, ~std::uint64_t{0});
  data_ = reinterpret_cast<std::byte*>(values_.data());
  if (type().physical() == Physical::kStruct) {
    for (std::size_t i = 0; i < children_.size(); ++i) {
      buffer(i).Reserve(capacity_);
    }
  }
}

void ColumnBuffer::SetNull(std::size_t row) {
  has_nulls_ = true;
  validity_[row / 64] &= ~(std::uint64_t{1} << (row % 64));
  if (type().physical() == Physical::kStruct) {
    for (const auto& field : children_) {
      field->SetNull(row);
    }
  }
}

std::size_t ColumnBuffer::SetList(std::size_t row, std::size_t length) {
  const std::size_t first = elements_;
  elements_ += length;
  buffer(0).Reserve(elements_);
  Set(row, ListEntry{first, length});
  return first;
}

char* ColumnBuffer::Allocate(std::size_t size) {
  return strings_.emplace_back(std::make_unique_for_overwrite<char[]>(size)).get();
}

ColumnView ColumnBuffer::View() const {
  ColumnView view{.type = type(), .data = data_};
  view.validity = has_nulls_ ? validity_.data() : nullptr;
  for (std::size_t i = 0; i < children_.size(); ++i) {
    view.children.push_back(buffer(i).View());
  }
  return view;
}

void ColumnBuffer::Clear() {
  if (has_nulls_) {
    std::ranges::fill(validity_, ~std::uint64_t{0});
  }
  has_nulls_ = false;
  elements_ = 0;
  strings_.clear();
  ForgetStringSpace();
  for (std::size_t i = 0; i < children_.size(); ++i) {
    buffer(i).Clear();
  }
}

}  // namespace skep
