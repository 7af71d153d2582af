#include "arrow_import.h"

#include <algorithm>
#include <cstring>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <utility>

#include <fmt/format.h>

#include "base/strings.h"
#include "skep/error.h"
#include "types/column_writer.h"
#include "types/datetime.h"

namespace skep::python {
namespace {

// One of the interface's structs, which is released with this.
template <class Struct>
struct Owned : Struct {
  Owned() : Struct{} {}
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() {
    if (this->release != nullptr) {
      this->release(this);
    }
  }
};

// A slot counts from the start of the array's buffers, and so includes its offset.
template <class T>
T At(const ArrowArray& array, std::int64_t slot, int buffer = 1) {
  T value;
  std::memcpy(&value, static_cast<const char*>(array.buffers[buffer]) + slot * sizeof(T),
              sizeof(T));
  return value;
}

bool BitAt(const ArrowArray& array, std::int64_t slot, int buffer) {
  return ((At<std::uint8_t>(array, slot / 8, buffer) >> (slot % 8)) & 1) != 0;
}

// Copies the values of one Arrow type.
struct Copier {
  Type type;
  std::function<void(const ArrowArray&, std::int64_t slot, ColumnWriter&, std::size_t row)> set;

  void operator()(const ArrowArray& array, std::int64_t index, ColumnWriter& out,
                  std::size_t row) const {
    const std::int64_t slot = array.offset + index;
    if (!set || (array.null_count != 0 && array.buffers[0] != nullptr && !BitAt(array, slot, 0))) {
      out.SetNull(row);
    } else {
      set(array, slot, out, row);
    }
  }
};

Copier CopierFor(const ArrowSchema& schema, const std::string& column);

template <class From, class To = From>
Copier Numbers(Type type) {
  return {std::move(type), [](const ArrowArray& array, std::int64_t slot, ColumnWriter& out,
                              std::size_t row) { out.Set(row, To{At<From>(array, slot)}); }};
}

Copier Truths() {
  return {TypeKind::kBoolean, [](const ArrowArray& array, std::int64_t slot, ColumnWriter& out,
                                 std::size_t row) { out.Set(row, BitAt(array, slot, 1)); }};
}

template <class From>
Copier Decimals(Type type) {
  return {std::move(type), [](const ArrowArray& array, std::int64_t slot, ColumnWriter& out,
                              std::size_t row) { out.SetInteger(row, At<From>(array, slot)); }};
}

template <class From>
Copier Times(TypeKind kind, std::int64_t nanos_each, const std::string& column) {
  const Int128 least = Int128{DaysFromCivil({1, 1, 1})} * kNanosPerDay;
  const Int128 beyond = Int128{DaysFromCivil({10000, 1, 1})} * kNanosPerDay;
  return {kind,
          [=](const ArrowArray& array, std::int64_t slot, ColumnWriter& out, std::size_t row) {
            const Int128 nanos = Int128{At<From>(array, slot)} * nanos_each;
            if (nanos < least || nanos >= beyond) {
              throw Error(ErrorCode::kInvalid,
                          fmt::format("column {} has a time outside the years 1 to 9999", column));
            }
            out.SetInteger(row, kind == TypeKind::kDate ? FloorDiv(nanos, kNanosPerDay) : nanos);
          }};
}

// Strings are pointed at, since the array outlives the batch.
template <class Find>
Copier Strings(TypeKind kind, Find find) {
  return {kind, [find](const ArrowArray& array, std::int64_t slot, ColumnWriter& out,
                       std::size_t row) { out.Set(row, StringRef(find(array, slot))); }};
}

template <class Offset>
std::string_view ByOffsets(const ArrowArray& array, std::int64_t slot) {
  const auto* bytes = static_cast<const char*>(array.buffers[2]);
  return {bytes + At<Offset>(array, slot), bytes + At<Offset>(array, slot + 1)};
}

std::string_view ByView(const ArrowArray& array, std::int64_t slot) {
  constexpr std::size_t kMostInlineBytes = 12;
  const auto word = [&](int index) { return At<std::uint32_t>(array, 4 * slot + index); };
  const std::size_t size = word(0);
  if (size <= kMostInlineBytes) {
    return {static_cast<const char*>(array.buffers[1]) + 16 * slot + 4, size};
  }
  return {static_cast<const char*>(array.buffers[2 + word(2)]) + word(3), size};
}

// `start_of` gives the index of a slot's first element.
template <class StartOf>
Copier Lists(const ArrowSchema& schema, const std::string& column, StartOf start_of) {
  const Copier element = CopierFor(*schema.children[0], column);
  const std::vector<Field>& parts = element.type.children();
  return {std::string_view(schema.format) == "+m" ? Type::Map(parts.at(0).type, parts.at(1).type)
                                                  : Type::Array(element.type),
          [=](const ArrowArray& array, std::int64_t slot, ColumnWriter& out, std::size_t row) {
            const std::int64_t start = start_of(array, slot);
            const std::int64_t end = start_of(array, slot + 1);
            std::size_t next = out.SetList(row, end - start);
            for (std::int64_t i = start; i < end; ++i) {
              element(*array.children[0], i, out.child(0), next++);
            }
          }};
}

Copier Structs(const ArrowSchema& schema, const std::string& column) {
  std::vector<Copier> parts;
  std::vector<Field> fields;
  for (const ArrowSchema* child : std::span(schema.children, schema.n_children)) {
    parts.push_back(CopierFor(*child, column));
    fields.push_back({child->name != nullptr ? ToLower(child->name) : "", parts.back().type});
  }
  return {Type::Struct(std::move(fields)),
          [parts](const ArrowArray& array, std::int64_t slot, ColumnWriter& out, std::size_t row) {
            for (std::size_t i = 0; i < parts.size(); ++i) {
              parts[i](*array.children[i], slot, out.child(i), row);
            }
          }};
}

// An index is never negative, so its sign does not matter.
Copier Dictionaries(const ArrowSchema& schema, const std::string& column) {
  const Copier value = CopierFor(*schema.dictionary, column);
  const std::size_t width = 1U << std::string_view("csil").find(ToLower(schema.format));
  return {value.type,
          [=](const ArrowArray& array, std::int64_t slot, ColumnWriter& out, std::size_t row) {
            std::int64_t index = 0;
            std::memcpy(&index, static_cast<const char*>(array.buffers[1]) + slot * width, width);
            value(*array.dictionary, index, out, row);
          }};
}

std::optional<Copier> CopierOfPlainFormat(std::string_view format) {
  static const std::map<std::string_view, Copier> kCopiers = {
      {"n", {TypeKind::kString}},
      {"b", Truths()},
      {"c", Numbers<std::int8_t>(TypeKind::kTinyInt)},
      {"s", Numbers<std::int16_t>(TypeKind::kSmallInt)},
      {"i", Numbers<std::int32_t>(TypeKind::kInt)},
      {"l", Numbers<std::int64_t>(TypeKind::kBigInt)},
      {"C", Numbers<std::uint8_t, std::int16_t>(TypeKind::kSmallInt)},
      {"S", Numbers<std::uint16_t, std::int32_t>(TypeKind::kInt)},
      {"I", Numbers<std::uint32_t, std::int64_t>(TypeKind::kBigInt)},
      {"L", Numbers<std::uint64_t, Int128>(Type::Decimal(20, 0))},
      {"f", Numbers<float>(TypeKind::kFloat)},
      {"g", Numbers<double>(TypeKind::kDouble)},
      {"u", Strings(TypeKind::kString, ByOffsets<std::int32_t>)},
      {"U", Strings(TypeKind::kString, ByOffsets<std::int64_t>)},
      {"vu", Strings(TypeKind::kString, ByView)},
      {"z", Strings(TypeKind::kBinary, ByOffsets<std::int32_t>)},
      {"Z", Strings(TypeKind::kBinary, ByOffsets<std::int64_t>)},
      {"vz", Strings(TypeKind::kBinary, ByView)},
  };
  const auto found = kCopiers.find(format);
  return found != kCopiers.end() ? std::optional(found->second) : std::nullopt;
}

// The numbers after the colon.
std::vector<int> NumbersOf(std::string_view format) {
  std::vector<int> numbers;
  for (const std::string& text : Split(format.substr(format.find(':') + 1), ',')) {
    numbers.push_back(static_cast<int>(ParseInt64(text).value_or(0)));
  }
  return numbers;
}

Copier CopierFor(const ArrowSchema& schema, const std::string& column) {
  const std::string_view format = schema.format;
  std::vector<int> numbers = NumbersOf(format);
  if (schema.dictionary != nullptr) {
    return Dictionaries(schema, column);
  }
  if (std::optional<Copier> plain = CopierOfPlainFormat(format)) {
    return std::move(*plain);
  }
  if (format.starts_with("d:")) {
    numbers.resize(3, 128);
    const Type type = Type::Decimal(numbers[0], numbers[1]);
    if (numbers[2] <= 128) {
      return numbers[2] == 32   ? Decimals<std::int32_t>(type)
             : numbers[2] == 64 ? Decimals<std::int64_t>(type)
                                : Decimals<Int128>(type);
    }
  }
  if (format == "tdD" || format == "tdm") {
    return format == "tdD" ? Times<std::int32_t>(TypeKind::kDate, kNanosPerDay, column)
                           : Times<std::int64_t>(TypeKind::kDate, 1'000'000, column);
  }
  if (format.starts_with("ts") && format.size() >= 4) {
    constexpr std::int64_t kNanos[] = {kNanosPerSecond, 1'000'000, 1000, 1};
    return Times<std::int64_t>(
        format.ends_with(':') ? TypeKind::kTimestamp : TypeKind::kTimestampLocalTz,
        kNanos[std::string_view("smun").find(format[2])], column);
  }
  if (format.starts_with("w:")) {
    return Strings(
        TypeKind::kBinary, [size = numbers[0]](const ArrowArray& array, std::int64_t slot) {
          return std::string_view(static_cast<const char*>(array.buffers[1]) + slot * size, size);
        });
  }
  if (format == "+l" || format == "+m" || format == "+L") {
    return Lists(schema, column,
                 [wide = format == "+L"](const ArrowArray& array, std::int64_t slot) {
                   return wide ? At<std::int64_t>(array, slot) : At<std::int32_t>(array, slot);
                 });
  }
  if (format.starts_with("+w:")) {
    return Lists(schema, column,
                 [size = numbers[0]](const ArrowArray&, std::int64_t slot) { return slot * size; });
  }
  if (format == "+s") {
    return Structs(schema, column);
  }
  throw Error(
      ErrorCode::kUnsupported,
      fmt::format("column {} has the Arrow format '{}', which no table can hold", column, format),
      "Cast it to a number or a string first.");
}

class ArrowRows final : public RowSource {
 public:
  explicit ArrowRows(ArrowArrayStream& stream) {
    static_cast<ArrowArrayStream&>(stream_) = std::exchange(stream, {});
    Owned<ArrowSchema> schema;
    Require(stream_.get_schema(&stream_, &schema));
    if (std::string_view(schema.format) != "+s") {
      throw Error(ErrorCode::kInvalid, "the stream holds one column, not a table");
    }
    for (const ArrowSchema* child : std::span(schema.children, schema.n_children)) {
      const std::string name = child->name != nullptr ? child->name : "";
      columns_.push_back({name, copiers_.emplace_back(CopierFor(*child, name)).type});
    }
  }

  const std::vector<Field>& columns() const override { return columns_; }

  void Read(const Consumer& consume) override {
    std::deque<ColumnBuffer> buffers;
    for (const Field& column : columns_) {
      buffers.emplace_back(column.type, kBatchRows);
    }
    while (true) {
      Owned<ArrowArray> array;
      Require(stream_.get_next(&stream_, &array));
      if (array.release == nullptr) {
        return;
      }
      for (std::int64_t first = 0; first < array.length; first += kBatchRows) {
        Batch batch{.rows = std::min<std::size_t>(kBatchRows, array.length - first)};
        for (std::size_t i = 0; i < buffers.size(); ++i) {
          buffers[i].Clear();
          for (std::size_t row = 0; row < batch.rows; ++row) {
            copiers_[i](*array.children[i], array.offset + first + row, buffers[i], row);
          }
          batch.columns.push_back(buffers[i].View());
        }
        consume(batch);
      }
    }
  }

 private:
  void Require(int status) {
    if (status != 0) {
      const char* cause = stream_.get_last_error(&stream_);
      throw Error(ErrorCode::kIo, fmt::format("cannot read the frame: {}",
                                              cause != nullptr ? cause : std::strerror(status)));
    }
  }

  Owned<ArrowArrayStream> stream_;
  std::vector<Copier> copiers_;
  std::vector<Field> columns_;
};

}  // namespace

std::unique_ptr<RowSource> ImportStream(ArrowArrayStream& stream) {
  return std::make_unique<ArrowRows>(stream);
}

}  // namespace skep::python
