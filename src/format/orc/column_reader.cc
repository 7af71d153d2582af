#include "format/orc/column_reader.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include <duckdb/common/vector_operations/vector_operations.hpp>
#include <orc/Exceptions.hh>

#include "format/narrowing.h"
#include "functions/cast.h"
#include "functions/kernel.h"
#include "types/utf8.h"

namespace skep::orc_format {
namespace {

using duckdb::FlatVector;
using duckdb::Vector;
using Source = orc::ColumnVectorBatch;

// A chunk's own vectors may borrow memory, or be constants or dictionaries. DuckDB wants those
// inside a list or a struct flat, and resizes them.
enum class Place { kTop, kNested };

std::unique_ptr<ColumnReader> MakeReader(const ColumnPlan& plan, Place place, const TimeZone& zone,
                                         LossSite site);

template <class T>
T* DataOf(Vector& vector) {
  return reinterpret_cast<T*>(vector.GetData());
}

// A byte a row, or null if no row is NULL.
const char* Presence(const Source& batch) {
  return batch.hasNulls ? batch.notNull.data() : nullptr;
}

void CopyNulls(const Source& batch, std::size_t rows, Vector& out) {
  const char* present = Presence(batch);
  if (present == nullptr) {
    return;
  }
  duckdb::ValidityMask& mask = FlatVector::Validity(out);
  mask.Initialize(std::max<std::size_t>(rows, mask.Capacity()));
  auto* bits = reinterpret_cast<std::uint8_t*>(mask.GetData());
  std::size_t row = 0;
  for (; row + 8 <= rows; row += 8) {
    // Each of eight bytes is 0 or 1, and the product gathers them in its top byte.
    std::uint64_t flags = 0;
    std::memcpy(&flags, present + row, sizeof flags);
    bits[row / 8] = static_cast<std::uint8_t>((flags * 0x0102040810204080ULL) >> 56);
  }
  for (; row < rows; ++row) {
    mask.Set(row, present[row] != 0);
  }
}

// Sets each row to value_of(row), which is not called for NULLs.
template <class T, class ValueOf>
void FillRows(const Source& batch, std::size_t rows, Vector& out, ValueOf value_of) {
  auto* data = DataOf<std::byte>(out);
  const char* present = Presence(batch);
  for (std::size_t row = 0; row < rows; ++row) {
    const T value = present == nullptr || present[row] != 0 ? value_of(row) : T{};
    std::memcpy(data + row * sizeof(T), &value, sizeof(T));
  }
  CopyNulls(batch, rows, out);
}

class MissingReader final : public ColumnReader {
 public:
  explicit MissingReader(Place place) : place_(place) {}

  void Read(Source* /*batch*/, std::size_t rows, const BatchContext& /*context*/,
            Vector& out) override {
    if (place_ == Place::kTop) {
      out.Reference(duckdb::Value(out.GetType()));
      return;
    }
    SetAllNull(out, rows);
  }

 private:
  Place place_;
};

// For values that the library lays out as DuckDB does.
template <class Batch, auto kValues = &Batch::data>
class PlainReader final : public ColumnReader {
 public:
  explicit PlainReader(Place place) : place_(place) {}

  void Read(Source* batch, std::size_t rows, const BatchContext& context, Vector& out) override {
    auto* values = (static_cast<Batch*>(batch)->*kValues).data();
    if (place_ == Place::kTop) {
      FlatVector::SetData(out, reinterpret_cast<duckdb::data_ptr_t>(values));
      out.SetAuxiliary(context.owner);
    } else {
      std::memcpy(out.GetData(), values, rows * sizeof *values);
    }
    CopyNulls(*batch, rows, out);
  }

 private:
  Place place_;
};

class WideDecimalReader final : public ColumnReader {
 public:
  void Read(Source* batch, std::size_t rows, const BatchContext& /*context*/,
            Vector& out) override {
    const orc::Int128* values = static_cast<orc::Decimal128VectorBatch*>(batch)->values.data();
    FillRows<Int128>(*batch, rows, out, [&](std::size_t row) {
      return Int128{values[row].getHighBits()} << 64 | values[row].getLowBits();
    });
  }
};

class DateReader final : public ColumnReader {
 public:
  void Read(Source* batch, std::size_t rows, const BatchContext& context, Vector& out) override {
    const std::int64_t* days = static_cast<orc::LongVectorBatch*>(batch)->data.data();
    const StripeClock& clock = context.clock;
    FillRows<std::int32_t>(*batch, rows, out,
                           [&](std::size_t row) { return clock.Date(days[row]); });
  }
};

template <Int128 (StripeClock::*kConvert)(std::int64_t, std::int64_t) const>
class TimestampReader final : public ColumnReader {
 public:
  void Read(Source* batch, std::size_t rows, const BatchContext& context, Vector& out) override {
    const auto& times = *static_cast<orc::TimestampVectorBatch*>(batch);
    const std::int64_t* seconds = times.data.data();
    const std::int64_t* nanos = times.nanoseconds.data();
    const StripeClock& clock = context.clock;
    FillRows<Int128>(*batch, rows, out,
                     [&](std::size_t row) { return (clock.*kConvert)(seconds[row], nanos[row]); });
  }
};

class StringReader final : public ColumnReader {
 public:
  StringReader(Type type, bool padded, Place place, LossSite site)
      : type_(std::move(type)),
        site_(site),
        padded_(padded),
        fitted_(padded || type_.length() > 0),
        place_(place) {}

  void Read(Source* batch, std::size_t rows, const BatchContext& context, Vector& out) override {
    if (batch->isEncoded) {
      ReadEncoded(*static_cast<orc::EncodedStringVectorBatch*>(batch), rows, out);
      return;
    }
    const auto& strings = *static_cast<orc::StringVectorBatch*>(batch);
    char* const* starts = strings.data.data();
    const std::int64_t* lengths = strings.length.data();
    const char* end = strings.blob.data() + strings.blob.size();
    FillRows<Words>(*batch, rows, out,
                    [&](std::size_t row) { return Refer(starts[row], lengths[row], end); });
    duckdb::StringVector::AddBuffer(out, context.owner);
  }

 private:
  // A StringRef, in the form that is quickest to make.
  struct Words {
    std::uint64_t size_and_prefix;
    std::uint64_t rest_or_pointer;
  };

  // The bytes up to `end` may be read. Short strings are loaded by the word and masked, since a
  // copy of varying length costs more than all the rest.
  Words Refer(const char* start, std::size_t size, const char* end) {
    if (fitted_) {
      size = FittedSize({start, size});
    }
    if (end - start < static_cast<std::ptrdiff_t>(StringRef::kInlineSize)) [[unlikely]] {
      return std::bit_cast<Words>(StringRef({start, size}));
    }
    std::uint32_t prefix = 0;
    std::memcpy(&prefix, start, sizeof prefix);
    std::uint64_t rest = 0;
    std::memcpy(&rest, start + sizeof prefix, sizeof rest);
    const Masks& masks = kMasks[std::min(size, StringRef::kInlineSize)];
    return {size | std::uint64_t{prefix & masks.prefix} << 32,
            size > StringRef::kInlineSize ? reinterpret_cast<std::uintptr_t>(start)
                                          : rest & masks.rest};
  }

  struct Masks {
    std::uint32_t prefix;
    std::uint64_t rest;
  };
  static constexpr auto kMasks = [] {
    std::array<Masks, StringRef::kInlineSize + 1> masks{};
    for (std::size_t size = 0; size < masks.size(); ++size) {
      const Int128 kept = (Int128{1} << (8 * size)) - 1;
      masks[size] = {static_cast<std::uint32_t>(kept), static_cast<std::uint64_t>(kept >> 32)};
    }
    return masks;
  }();

  std::size_t FittedSize(std::string_view text) {
    if (padded_) {
      text = text.substr(0, text.find_last_not_of(' ') + 1);
    }
    const std::size_t size = FitText(text, type_).size();
    if (!noted_cut_ && text.find_first_not_of(' ', size) != std::string_view::npos) {
      noted_cut_ = true;
      site_.Note({Loss::Kind::kChanged, std::string(text), type_, TypeKind::kString});
    }
    return size;
  }

  void ReadEncoded(const orc::EncodedStringVectorBatch& batch, std::size_t rows, Vector& out) {
    if (batch.dictionary != source_ || (batch.hasNulls && !has_null_entry_)) {
      LoadDictionary(batch.dictionary, batch.hasNulls);
    }
    const std::uint64_t size = source_->dictionaryOffset.size() - 1;
    const std::int64_t* indexes = batch.index.data();
    const char* present = Presence(batch);
    duckdb::SelectionVector selection(rows);
    duckdb::sel_t* slots = selection.data();
    bool out_of_range = false;
    for (std::size_t row = 0; row < rows; ++row) {
      const bool null = present != nullptr && present[row] == 0;
      const auto index = static_cast<std::uint64_t>(indexes[row]);
      out_of_range |= !null && index >= size;
      slots[row] = static_cast<duckdb::sel_t>(null ? size : index);
    }
    if (out_of_range) {
      throw orc::ParseError("a string is not in its dictionary");
    }
    if (place_ == Place::kTop) {
      out.Dictionary(dictionary_, selection);
      return;
    }
    const Words* entries = DataOf<Words>(dictionary_->data);
    FillRows<Words>(batch, rows, out, [&](std::size_t row) { return entries[slots[row]]; });
    duckdb::StringVector::AddHeapReference(out, dictionary_->data);
  }

  // The id and size that DuckDB gives a reusable dictionary let it hash each entry once a stripe.
  // A NULL entry comes last, and only if needed, since it takes DuckDB off its fastest paths.
  void LoadDictionary(const std::shared_ptr<orc::StringDictionary>& source, bool with_null) {
    const std::size_t size = source->dictionaryOffset.size() - 1;
    const std::int64_t* offsets = source->dictionaryOffset.data();
    const char* bytes = source->dictionaryBlob.data();
    dictionary_ = duckdb::DictionaryVector::CreateReusableDictionary(
        duckdb::LogicalTypeId::BLOB, std::max<std::size_t>(1, size + (with_null ? 1 : 0)));
    Vector& vector = dictionary_->data;
    auto* entries = DataOf<Words>(vector);
    entries[dictionary_->size.GetIndex() - 1] = {};
    for (std::size_t i = 0; i < size; ++i) {
      if (offsets[i + 1] < offsets[i]) {
        throw orc::ParseError("a dictionary's lengths overflow");
      }
    }
    for (std::size_t i = 0; i < size; ++i) {
      entries[i] = Refer(bytes + offsets[i], offsets[i + 1] - offsets[i], bytes + offsets[size]);
    }
    if (with_null) {
      FlatVector::SetNull(vector, size, true);
    }
    duckdb::StringVector::AddBuffer(
        vector, duckdb::make_buffer<OwningBuffer<std::shared_ptr<const void>>>(source));
    source_ = source;
    has_null_entry_ = with_null;
  }

  Type type_;
  LossSite site_;
  bool noted_cut_ = false;
  bool padded_;
  bool fitted_;  // Whether a value may lose some of its end.
  Place place_;
  std::shared_ptr<orc::StringDictionary> source_;
  duckdb::buffer_ptr<duckdb::VectorChildBuffer> dictionary_;
  bool has_null_entry_ = false;
};

class NestedReader : public ColumnReader {
 public:
  NestedReader(const ColumnPlan& plan, const TimeZone& zone, LossSite site) : plan_(plan) {
    for (const ColumnPlan& child : plan.children) {
      members_.push_back(MakeReader(child, Place::kNested, zone, site));
    }
  }

 protected:
  // Makes room for the elements, and returns how many there are.
  static std::size_t ReadLists(const Source& batch, const std::int64_t* offsets, std::size_t rows,
                               Vector& out) {
    if (!std::is_sorted(offsets, offsets + rows + 1)) {
      throw orc::ParseError("a list has a negative length");
    }
    auto* entries = DataOf<ListEntry>(out);
    for (std::size_t row = 0; row < rows; ++row) {
      entries[row] = {static_cast<std::uint64_t>(offsets[row]),
                      static_cast<std::uint64_t>(offsets[row + 1] - offsets[row])};
    }
    CopyNulls(batch, rows, out);
    duckdb::ListVector::Reserve(out, offsets[rows]);
    duckdb::ListVector::SetListSize(out, offsets[rows]);
    return offsets[rows];
  }

  const ColumnPlan& plan_;
  std::vector<std::unique_ptr<ColumnReader>> members_;
};

class ListReader final : public NestedReader {
 public:
  using NestedReader::NestedReader;

  void Read(Source* batch, std::size_t rows, const BatchContext& context, Vector& out) override {
    const auto& lists = *static_cast<orc::ListVectorBatch*>(batch);
    const std::size_t count = ReadLists(lists, lists.offsets.data(), rows, out);
    members_[0]->Read(lists.elements.get(), count, context, duckdb::ListVector::GetEntry(out));
  }
};

class MapReader final : public NestedReader {
 public:
  using NestedReader::NestedReader;

  void Read(Source* batch, std::size_t rows, const BatchContext& context, Vector& out) override {
    const auto& maps = *static_cast<orc::MapVectorBatch*>(batch);
    const std::size_t count = ReadLists(maps, maps.offsets.data(), rows, out);
    const auto& pair = duckdb::StructVector::GetEntries(duckdb::ListVector::GetEntry(out));
    members_[0]->Read(maps.keys.get(), count, context, *pair[0]);
    members_[1]->Read(maps.elements.get(), count, context, *pair[1]);
  }
};

class StructReader final : public NestedReader {
 public:
  using NestedReader::NestedReader;

  // The library has already made the fields of a NULL struct NULL.
  void Read(Source* batch, std::size_t rows, const BatchContext& context, Vector& out) override {
    CopyNulls(*batch, rows, out);
    const auto& fields = duckdb::StructVector::GetEntries(out);
    for (std::size_t i = 0; i < members_.size(); ++i) {
      members_[i]->Read(FieldBatch(batch, plan_.children[i]), rows, context, *fields[i]);
    }
  }
};

class UnionReader final : public NestedReader {
 public:
  using NestedReader::NestedReader;

  void Read(Source* batch, std::size_t rows, const BatchContext& context, Vector& out) override {
    const auto& unions = *static_cast<orc::UnionVectorBatch*>(batch);
    const auto& fields = duckdb::StructVector::GetEntries(out);
    const char* present = Presence(unions);
    CopyNulls(unions, rows, out);
    FillRows<std::uint8_t>(unions, rows, *fields[0],
                           [&](std::size_t row) { return unions.tags[row]; });
    for (std::size_t tag = 0; tag < members_.size(); ++tag) {
      // The file holds only the rows that have this tag. The others take a NULL put after them.
      Source* alternative = tag < unions.children.size() ? unions.children[tag] : nullptr;
      const std::size_t count = alternative != nullptr ? alternative->numElements : 0;
      Vector values(fields[tag + 1]->GetType(), count + 1);
      members_[tag]->Read(alternative, count, context, values);
      FlatVector::SetNull(values, count, true);
      duckdb::SelectionVector selection(rows);
      for (std::size_t row = 0; row < rows; ++row) {
        const bool chosen = (present == nullptr || present[row] != 0) && unions.tags[row] == tag;
        selection.set_index(row, chosen ? unions.offsets[row] : count);
      }
      duckdb::VectorOperations::Copy(values, *fields[tag + 1], selection, rows, 0, 0);
    }
  }
};

// For a column whose type has changed since the file was written.
class CastReader final : public ColumnReader {
 public:
  CastReader(std::unique_ptr<ColumnReader> stored, const ColumnPlan& plan, const TimeZone& zone,
             LossSite site)
      : stored_(std::move(stored)),
        plan_(plan),
        kernel_(NotingLosses(Conversion(plan.stored, plan.type, zone), plan.stored, plan.type, zone,
                             site)) {}

  void Read(Source* batch, std::size_t rows, const BatchContext& context, Vector& out) override {
    Vector values(DuckDbType(plan_.stored), std::max<std::size_t>(rows, 1));
    stored_->Read(batch, rows, context, values);
    VectorWriter writer(out, plan_.type);
    if (rows <= kBatchRows) {
      const ColumnView view = ViewVector(values, plan_.stored, rows);
      kernel_({&view, 1}, rows, writer);
      return;
    }
    // The elements of lists can outnumber what a kernel takes.
    ColumnBuffer converted(plan_.type, kBatchRows);
    for (std::size_t first = 0; first < rows; first += kBatchRows) {
      const std::size_t count = std::min(kBatchRows, rows - first);
      Vector slice(values, first, first + count);
      const ColumnView view = ViewVector(slice, plan_.stored, count);
      converted.Clear();
      kernel_({&view, 1}, count, converted);
      const ColumnView result = converted.View();
      for (std::size_t row = 0; row < count; ++row) {
        writer.SetFrom(first + row, result, row);
      }
    }
  }

 private:
  // Hive's ORC reader widens a FLOAT by way of its text, so that 0.1 stays 0.1.
  static Kernel Conversion(const Type& from, const Type& to, const TimeZone& zone) {
    if (from == TypeKind::kFloat && to == TypeKind::kDouble) {
      return WithSteps({BindCast(from, TypeKind::kString, zone)},
                       BindCast(TypeKind::kString, to, zone).kernel);
    }
    return StoredConversion(from, to, zone);
  }

  std::unique_ptr<ColumnReader> stored_;
  const ColumnPlan& plan_;
  Kernel kernel_;
};

// Reads the source as `type`, which has the same stored form.
std::unique_ptr<ColumnReader> MakePrimitiveReader(const orc::Type& source, const Type& type,
                                                  Place place, LossSite site) {
  switch (type.kind()) {
    case TypeKind::kBoolean:
    case TypeKind::kTinyInt:
      return std::make_unique<PlainReader<orc::ByteVectorBatch>>(place);
    case TypeKind::kSmallInt:
      return std::make_unique<PlainReader<orc::ShortVectorBatch>>(place);
    case TypeKind::kInt:
      return std::make_unique<PlainReader<orc::IntVectorBatch>>(place);
    case TypeKind::kBigInt:
      return std::make_unique<PlainReader<orc::LongVectorBatch>>(place);
    case TypeKind::kFloat:
      return std::make_unique<PlainReader<orc::FloatVectorBatch>>(place);
    case TypeKind::kDouble:
      return std::make_unique<PlainReader<orc::DoubleVectorBatch>>(place);
    case TypeKind::kDecimal:
      if (type.physical() == Physical::kInt128) {
        return std::make_unique<WideDecimalReader>();
      }
      return std::make_unique<
          PlainReader<orc::Decimal64VectorBatch, &orc::Decimal64VectorBatch::values>>(place);
    case TypeKind::kDate:
      return std::make_unique<DateReader>();
    case TypeKind::kTimestamp:
      return std::make_unique<TimestampReader<&StripeClock::WallClock>>();
    case TypeKind::kTimestampLocalTz:
      return std::make_unique<TimestampReader<&StripeClock::Instant>>();
    default:
      return std::make_unique<StringReader>(type, source.getKind() == orc::CHAR, place, site);
  }
}

std::unique_ptr<ColumnReader> MakeReader(const ColumnPlan& plan, Place place, const TimeZone& zone,
                                         LossSite site) {
  if (plan.source == nullptr) {
    return std::make_unique<MissingReader>(place);
  }
  if (plan.twins) {
    site.Note(TwinNames(plan.twins->first, plan.twins->second));
  }
  switch (plan.type.kind()) {
    case TypeKind::kArray:
      return std::make_unique<ListReader>(plan, zone, site);
    case TypeKind::kMap:
      return std::make_unique<MapReader>(plan, zone, site);
    case TypeKind::kStruct:
      return std::make_unique<StructReader>(plan, zone, site);
    case TypeKind::kUnion:
      return std::make_unique<UnionReader>(plan, zone, site);
    default:
      break;
  }
  if (plan.stored == plan.type || (plan.stored.IsText() && plan.type.IsText())) {
    return MakePrimitiveReader(*plan.source, plan.type, place, site);
  }
  return std::make_unique<CastReader>(
      MakePrimitiveReader(*plan.source, plan.stored, Place::kNested, site), plan, zone, site);
}

}  // namespace

std::unique_ptr<ColumnReader> MakeColumnReader(const ColumnPlan& plan, const TimeZone& zone,
                                               LossSite site) {
  return MakeReader(plan, Place::kTop, zone, site);
}

orc::ColumnVectorBatch* FieldBatch(orc::ColumnVectorBatch* parent, const ColumnPlan& plan) {
  return plan.source != nullptr ? static_cast<orc::StructVectorBatch*>(parent)->fields[plan.slot]
                                : nullptr;
}

}  // namespace skep::orc_format
