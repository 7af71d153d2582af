#include "arrow_export.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <utility>

#include <fmt/format.h>

#include "skep/error.h"
#include "types/column_writer.h"
#include "types/datetime.h"
#include "types/utf8.h"

namespace skep::python {
namespace {

// Grows without being filled, and starts each batch with the room that the last one took.
class Buffer {
 public:
  using Memory = std::unique_ptr<char, decltype([](char* bytes) { std::free(bytes); })>;

  std::size_t size() const { return size_; }
  char* data() { return memory_.get(); }
  void Truncate(std::size_t size) { size_ = size; }

  template <class T = char>
  T* Extend(std::size_t count) {
    const std::size_t start = std::exchange(size_, size_ + count * sizeof(T));
    if (size_ > capacity_ || !memory_) {
      capacity_ = std::max(capacity_, size_ > capacity_ ? 2 * size_ : kLeastCapacity);
      char* grown = static_cast<char*>(std::realloc(memory_.get(), capacity_));
      if (grown == nullptr) {
        throw std::bad_alloc();
      }
      std::ignore = memory_.release();
      memory_.reset(grown);
    }
    return reinterpret_cast<T*>(memory_.get() + start);
  }

  Memory Take() {
    Extend(0);
    capacity_ = size_ + size_ / 8;
    size_ = 0;
    return std::move(memory_);
  }

 private:
  static constexpr std::size_t kLeastCapacity = 64;

  Memory memory_;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

// Makes room for `bits`, each set unless it is cleared.
void ExtendBits(Buffer& buffer, std::size_t bits) {
  const std::size_t more = (bits + 7) / 8 - buffer.size();
  std::memset(buffer.Extend(more), 0xFF, more);
}

void ClearBit(Buffer& buffer, std::size_t bit) {
  buffer.data()[bit / 8] &= static_cast<char>(~(1U << (bit % 8)));
}

// What an ArrowSchema or ArrowArray owns. A consumer may have moved a child away.
template <class Node>
struct Holdings {
  explicit Holdings(std::size_t count) : children(count) {
    for (Node& child : children) {
      pointers.push_back(&child);
    }
  }

  ~Holdings() {
    for (Node& child : children) {
      if (child.release != nullptr) {
        child.release(&child);
      }
    }
  }

  static void GiveTo(std::unique_ptr<Holdings> holdings, Node& node) {
    node.n_children = std::ssize(holdings->children);
    node.children = holdings->pointers.data();
    node.private_data = holdings.release();
    node.release = [](Node* released) {
      delete static_cast<Holdings*>(released->private_data);
      released->release = nullptr;
    };
  }

  std::vector<Node> children;
  std::vector<Node*> pointers;
  std::string format;
  std::string name;
  std::vector<Buffer::Memory> memory;
  std::vector<const void*> buffers;
};

std::string FormatOf(const Type& type, TimeUnit unit) {
  const char time = unit == TimeUnit::kNanoseconds ? 'n' : 'u';
  switch (type.kind()) {
    case TypeKind::kVoid:
      return "n";
    case TypeKind::kBoolean:
      return "b";
    case TypeKind::kTinyInt:
      return "c";
    case TypeKind::kSmallInt:
      return "s";
    case TypeKind::kInt:
      return "i";
    case TypeKind::kBigInt:
      return "l";
    case TypeKind::kFloat:
      return "f";
    case TypeKind::kDouble:
      return "g";
    case TypeKind::kDecimal:
      return fmt::format("d:{},{}", type.precision(), type.scale());
    case TypeKind::kBinary:
      return "z";
    case TypeKind::kDate:
      return "tdD";
    case TypeKind::kTimestamp:
      return fmt::format("ts{}:", time);
    case TypeKind::kTimestampLocalTz:
      return fmt::format("ts{}:UTC", time);
    case TypeKind::kIntervalYearMonth:
      return "tin";
    case TypeKind::kIntervalDayTime:
      return fmt::format("tD{}", time);
    case TypeKind::kArray:
      return "+l";
    case TypeKind::kMap:
      return "+m";
    default:
      return type.IsText() ? "u" : "+s";
  }
}

void DescribeField(const std::string& name, const std::string& format,
                   const std::vector<Field>& children, TimeUnit unit, ArrowSchema& out) {
  auto holdings = std::make_unique<Holdings<ArrowSchema>>(children.size());
  holdings->name = name;
  holdings->format = format;
  for (std::size_t i = 0; i < children.size(); ++i) {
    const Type& type = children[i].type;
    const std::string child = format == "+l"   ? "item"
                              : format == "+m" ? "entries"
                                               : children[i].name;
    DescribeField(child, FormatOf(type, unit), type.children(), unit, holdings->children[i]);
  }
  if (format == "+m") {
    holdings->children[0].flags = holdings->children[0].children[0]->flags = 0;
  }
  out = {.format = holdings->format.c_str(),
         .name = holdings->name.c_str(),
         .flags = ARROW_FLAG_NULLABLE};
  Holdings<ArrowSchema>::GiveTo(std::move(holdings), out);
}

}  // namespace

class ArrowBatchBuilder::Column {
 public:
  Column(const std::string& name, const Type& type, TimeUnit unit)
      : name_(name), type_(type), unit_(unit) {
    for (const Field& child : type.children()) {
      children_.emplace_back(name, child.type, unit);
    }
    Start();
  }

  void Append(const ColumnView& view, std::size_t first, std::size_t count) {
    const Rows rows{view, first, count};
    AppendNulls(rows);
    switch (type_.kind()) {
      case TypeKind::kVoid:
        break;
      case TypeKind::kBoolean:
        AppendTruths(rows);
        break;
      case TypeKind::kDecimal:
        type_.physical() == Physical::kInt64 ? AppendAs<std::int64_t, Int128>(rows)
                                             : AppendAs<Int128, Int128>(rows);
        break;
      case TypeKind::kTimestamp:
      case TypeKind::kTimestampLocalTz:
      case TypeKind::kIntervalDayTime:
        AppendAs<Int128, std::int64_t>(rows, [&](Int128 nanos) { return InUnit(nanos); });
        break;
      case TypeKind::kIntervalYearMonth:  // Months, and then no days and no nanoseconds.
        AppendAs<std::uint32_t, Int128>(rows);
        break;
      default:
        AppendPhysical(rows);
    }
    length_ += count;
  }

  std::size_t Bytes() const {
    std::size_t bytes = values_.size() + offsets_.size();
    for (const Column& child : children_) {
      bytes += child.Bytes();
    }
    return bytes;
  }

  void Finish(ArrowArray& out) {
    if (type_.kind() == TypeKind::kMap && children_[0].children_[0].nulls_ > 0) {
      throw Error(ErrorCode::kInvalid,
                  fmt::format("a map in column {} has a NULL key, which Arrow cannot hold", name_));
    }
    auto holdings = std::make_unique<Holdings<ArrowArray>>(children_.size());
    const auto add = [&](Buffer& buffer) {
      holdings->buffers.push_back(holdings->memory.emplace_back(buffer.Take()).get());
    };
    const bool is_void = type_.kind() == TypeKind::kVoid;
    if (!is_void) {
      ExtendBits(validity_, nulls_ > 0 ? length_ : 0);
      nulls_ > 0 ? add(validity_) : holdings->buffers.push_back(nullptr);
    }
    if (HasOffsets()) {
      add(offsets_);
    }
    if (!is_void && !type_.IsNested()) {
      add(values_);
    }
    for (std::size_t i = 0; i < children_.size(); ++i) {
      children_[i].Finish(holdings->children[i]);
    }
    out = {.length = static_cast<std::int64_t>(length_),
           .null_count = static_cast<std::int64_t>(is_void ? length_ : nulls_),
           .n_buffers = std::ssize(holdings->buffers),
           .buffers = holdings->buffers.data()};
    Holdings<ArrowArray>::GiveTo(std::move(holdings), out);
    Start();
  }

  void AddWarnings(std::vector<std::string>& warnings) const {
    if (lost_digits_) {
      warnings.push_back(fmt::format(
          "Column {} has times finer than microseconds, and the last digits were dropped. "
          "timestamp_unit='ns' keeps them.",
          name_));
    }
    if (lost_bytes_) {
      warnings.push_back(fmt::format(
          "Column {} has bytes that are not UTF-8, which became U+FFFD. CAST AS BINARY keeps them.",
          name_));
    }
    for (const Column& child : children_) {
      child.AddWarnings(warnings);
    }
  }

 private:
  struct Rows {
    const ColumnView& view;
    std::size_t first;
    std::size_t count;

    bool IsNull(std::size_t i) const { return view.IsNull(first + i); }

    template <class T>
    T GetOrZero(std::size_t i) const {
      return IsNull(i) ? T{} : view.Get<T>(first + i);
    }
  };

  bool HasOffsets() const {
    return type_.physical() == Physical::kString || type_.physical() == Physical::kList;
  }

  void Start() {
    length_ = nulls_ = 0;
    if (HasOffsets()) {
      *offsets_.Extend<std::int32_t>(1) = 0;
    }
  }

  std::int32_t AsOffset(std::size_t size) const {
    if (size > INT32_MAX) {
      throw Error(ErrorCode::kLimitExceeded,
                  fmt::format("the values of column {} are too long for an Arrow batch", name_));
    }
    return static_cast<std::int32_t>(size);
  }

  std::int64_t InUnit(Int128 nanos) {
    const bool is_narrow = nanos == static_cast<std::int64_t>(nanos);
    if (unit_ == TimeUnit::kMicroseconds) {
      const Int128 micros =
          is_narrow ? FloorDiv(static_cast<std::int64_t>(nanos), 1000) : FloorDiv(nanos, 1000);
      lost_digits_ = lost_digits_ || micros * 1000 != nanos;
      return static_cast<std::int64_t>(micros);
    }
    if (!is_narrow) {
      throw Error(ErrorCode::kInvalid,
                  fmt::format("column {} has a time that Arrow's nanoseconds cannot hold", name_),
                  "They reach from 1677 to 2262. Use timestamp_unit='us'.");
    }
    return static_cast<std::int64_t>(nanos);
  }

  void AppendNulls(const Rows& rows) {
    for (std::size_t i = 0; rows.view.validity != nullptr && i < rows.count; ++i) {
      if (rows.IsNull(i) && type_.kind() != TypeKind::kVoid) {
        ExtendBits(validity_, length_ + rows.count);
        ClearBit(validity_, length_ + i);
        ++nulls_;
      }
    }
  }

  void AppendTruths(const Rows& rows) {
    ExtendBits(values_, length_ + rows.count);
    for (std::size_t i = 0; i < rows.count; ++i) {
      if (!rows.GetOrZero<bool>(i)) {
        ClearBit(values_, length_ + i);
      }
    }
  }

  template <class From, class To, class Convert = std::identity>
  void AppendAs(const Rows& rows, Convert convert = {}) {
    To* target = values_.Extend<To>(rows.count);
    if (std::is_same_v<From, To> && rows.view.selection == nullptr) {
      std::memcpy(target, rows.view.data + rows.first * sizeof(To), rows.count * sizeof(To));
      return;
    }
    for (std::size_t i = 0; i < rows.count; ++i) {
      target[i] = convert(rows.GetOrZero<From>(i));
    }
  }

  void AppendPhysical(const Rows& rows) {
    if (type_.physical() == Physical::kList) {
      return AppendLists(rows);
    }
    if (type_.physical() == Physical::kStruct) {
      for (std::size_t i = 0; i < children_.size(); ++i) {
        children_[i].Append(rows.view.children[i], rows.first, rows.count);
      }
      return;
    }
    VisitPrimitive(type_.physical(), [&]<class T>(T) {
      if constexpr (std::is_same_v<T, std::string_view>) {
        AppendStrings(rows);
      } else {
        AppendAs<T, T>(rows);
      }
    });
  }

  void AppendLists(const Rows& rows) {
    auto* ends = offsets_.Extend<std::int32_t>(rows.count);
    for (std::size_t i = 0; i < rows.count; ++i) {
      if (const auto entry = rows.GetOrZero<ListEntry>(i); entry.length > 0) {
        children_[0].Append(rows.view.children[0], entry.offset, entry.length);
      }
      ends[i] = AsOffset(children_[0].length_);
    }
  }

  void AppendStrings(const Rows& rows) {
    const std::size_t start = values_.size();
    auto* ends = offsets_.Extend<std::int32_t>(rows.count);
    std::size_t end = start;
    for (std::size_t i = 0; i < rows.count; ++i) {
      end += rows.GetOrZero<std::string_view>(i).size();
      ends[i] = static_cast<std::int32_t>(end);
    }
    char* target = values_.Extend(AsOffset(end) - start);
    for (std::size_t i = 0; i < rows.count; ++i) {
      const auto text = rows.GetOrZero<std::string_view>(i);
      CopyText(target, text);
      target += text.size();
    }
    if (type_.kind() == TypeKind::kChar ||
        (type_.IsText() && !IsAscii({values_.data() + start, end - start}))) {
      values_.Truncate(start);
      AppendCheckedText(rows, ends);
    }
  }

  void AppendCheckedText(const Rows& rows, std::int32_t* ends) {
    std::string changed;
    for (std::size_t i = 0; i < rows.count; ++i) {
      auto text = rows.GetOrZero<std::string_view>(i);
      if (type_.kind() == TypeKind::kChar && !rows.IsNull(i)) {
        changed.clear();
        AppendPadded(changed, text, type_.length());
        text = changed;
      }
      if (!IsValidUtf8(text)) {
        changed = AsValidUtf8(std::string(text));
        text = changed;
        lost_bytes_ = true;
      }
      CopyText(values_.Extend(text.size()), text);
      ends[i] = AsOffset(values_.size());
    }
  }

  std::string name_;  // Of the result's column that it is part of.
  Type type_;
  TimeUnit unit_;
  std::vector<Column> children_;
  std::size_t length_ = 0;
  std::size_t nulls_ = 0;
  Buffer validity_;  // Only as far as the last NULL.
  Buffer offsets_;
  Buffer values_;
  bool lost_digits_ = false;
  bool lost_bytes_ = false;
};

void ExportSchema(const std::vector<Field>& columns, TimeUnit unit, ArrowSchema& out) {
  DescribeField("", "+s", columns, unit, out);
}

ArrowBatchBuilder::ArrowBatchBuilder(const std::vector<Field>& columns, TimeUnit unit) {
  for (const Field& column : columns) {
    columns_.emplace_back(column.name, column.type, unit);
  }
}

ArrowBatchBuilder::~ArrowBatchBuilder() = default;

void ArrowBatchBuilder::Append(const Batch& batch) {
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    columns_[i].Append(batch.columns[i], 0, batch.rows);
  }
  rows_ += batch.rows;
}

bool ArrowBatchBuilder::IsFull() const {
  constexpr std::size_t kMostRows = 1 << 16;
  constexpr std::size_t kMostBytes = 32 << 20;
  std::size_t bytes = 0;
  for (const Column& column : columns_) {
    bytes += column.Bytes();
  }
  return rows_ >= kMostRows || bytes >= kMostBytes;
}

void ArrowBatchBuilder::Finish(ArrowArray& out) {
  auto holdings = std::make_unique<Holdings<ArrowArray>>(columns_.size());
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    columns_[i].Finish(holdings->children[i]);
  }
  holdings->buffers = {nullptr};
  out = {.length = static_cast<std::int64_t>(std::exchange(rows_, 0)),
         .n_buffers = 1,
         .buffers = holdings->buffers.data()};
  Holdings<ArrowArray>::GiveTo(std::move(holdings), out);
}

std::vector<std::string> ArrowBatchBuilder::Warnings() const {
  std::vector<std::string> warnings;
  for (const Column& column : columns_) {
    column.AddWarnings(warnings);
  }
  return warnings;
}

}  // namespace skep::python
