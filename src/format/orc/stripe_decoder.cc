#include "format/orc/stripe_decoder.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <optional>

#include <orc/Exceptions.hh>

#include "format/orc/clock.h"
#include "format/orc/run_readers.h"
#include "types/decimal.h"

namespace skep::orc_format {
namespace {

using orc::StreamKind_DATA;
using orc::StreamKind_LENGTH;
using orc::StreamKind_SECONDARY;

class StripeStreams {
 public:
  StripeStreams(InputFile& file, Compression compression, const orc::StripeInformation& stripe)
      : file_(file), compression_(compression), stripe_(stripe) {
    const std::uint64_t end = stripe.getOffset() + stripe.getIndexLength() + stripe.getDataLength();
    for (std::uint64_t i = 0; i < stripe.getNumberOfStreams(); ++i) {
      const auto stream = stripe.getStreamInformation(i);
      if (stream->getOffset() > end || stream->getLength() > end - stream->getOffset()) {
        throw orc::ParseError("a stream lies outside its stripe");
      }
      places_.try_emplace({stream->getColumnId(), stream->getKind()}, stream->getOffset(),
                          stream->getLength());
    }
  }

  const orc::StripeInformation& stripe() const { return stripe_; }
  bool Has(std::uint64_t column, orc::StreamKind kind) const {
    return places_.contains({column, kind});
  }

  // One that is missing is empty.
  StreamReader Open(std::uint64_t column, orc::StreamKind kind) const {
    const auto [offset, length] = Has(column, kind) ? places_.at({column, kind}) : Place();
    return {file_, compression_, offset, length};
  }

 private:
  using Place = std::pair<std::int64_t, std::int64_t>;

  InputFile& file_;
  const Compression compression_;
  const orc::StripeInformation& stripe_;
  std::map<std::pair<std::uint64_t, orc::StreamKind>, Place> places_;
};

struct StoredColumn {
  const StripeStreams& streams;
  const orc::Type& type;
  const std::uint64_t id = type.getColumnId();

  StreamReader Open(orc::StreamKind kind) const { return streams.Open(id, kind); }
};

// Moves the first `count` values to the rows that are not NULL.
template <class T>
void SpreadOverRows(const orc::ColumnVectorBatch& batch, T* values, std::size_t count) {
  const char* present = batch.notNull.data();
  for (std::size_t row = batch.numElements; row > count;) {
    --row;
    values[row] = present[row] != 0 ? values[--count] : T{};
  }
}

std::int64_t CheckedLength(std::int64_t length) {
  if (length < 0 || length > INT32_MAX) {
    throw orc::ParseError("a string has an impossible length");
  }
  return length;
}

class ColumnDecoder : public StripeDecoder {
 public:
  explicit ColumnDecoder(const StoredColumn& column) {
    if (column.streams.Has(column.id, orc::StreamKind_PRESENT)) {
      presence_.emplace(column.Open(orc::StreamKind_PRESENT));
    }
  }

  void Decode(orc::ColumnVectorBatch& batch, std::size_t rows, const char* parent) final {
    batch.numElements = rows;
    char* present = batch.notNull.data();
    const auto count_ones = [&](const char* flags) -> std::size_t {
      return std::accumulate(flags, flags + rows, std::uint16_t{0});
    };
    std::size_t count = parent != nullptr ? count_ones(parent) : rows;
    if (presence_) {
      presence_->ReadBits({present, count});
      for (std::size_t row = rows; row > count;) {
        --row;
        present[row] = parent[row] != 0 ? present[--count] : '\0';
      }
      count = count_ones(present);
    } else if (parent != nullptr) {
      std::copy_n(parent, rows, present);
    }
    batch.hasNulls = count < rows;
    DecodeValues(batch, count);
  }

 private:
  // `count` of the batch's rows are not NULL.
  virtual void DecodeValues(orc::ColumnVectorBatch& batch, std::size_t count) = 0;

  std::optional<ByteRunReader> presence_;
};

class StructDecoder final : public ColumnDecoder {
 public:
  StructDecoder(const StoredColumn& column, std::vector<std::unique_ptr<StripeDecoder>> fields)
      : ColumnDecoder(column), fields_(std::move(fields)) {}

 private:
  void DecodeValues(orc::ColumnVectorBatch& batch, std::size_t /*count*/) override {
    for (std::size_t i = 0; i < fields_.size(); ++i) {
      fields_[i]->Decode(*static_cast<orc::StructVectorBatch&>(batch).fields[i], batch.numElements,
                         batch.hasNulls ? batch.notNull.data() : nullptr);
    }
  }

  const std::vector<std::unique_ptr<StripeDecoder>> fields_;
};

class ByteDecoder final : public ColumnDecoder {
 public:
  explicit ByteDecoder(const StoredColumn& column)
      : ColumnDecoder(column),
        is_boolean_(column.type.getKind() == orc::BOOLEAN),
        bytes_(column.Open(StreamKind_DATA)) {}

 private:
  void DecodeValues(orc::ColumnVectorBatch& batch, std::size_t count) override {
    auto* values = reinterpret_cast<char*>(static_cast<orc::ByteVectorBatch&>(batch).data.data());
    is_boolean_ ? bytes_.ReadBits({values, count}) : bytes_.Read({values, count});
    SpreadOverRows(batch, values, count);
  }

  const bool is_boolean_;
  ByteRunReader bytes_;
};

template <class T>
class IntegerDecoder final : public ColumnDecoder {
 public:
  explicit IntegerDecoder(const StoredColumn& column)
      : ColumnDecoder(column), numbers_(column.Open(StreamKind_DATA), /*is_signed=*/true) {}

 private:
  void DecodeValues(orc::ColumnVectorBatch& batch, std::size_t count) override {
    T* values = static_cast<orc::IntegerVectorBatch<T>&>(batch).data.data();
    std::ranges::copy(numbers_.Next(count), values);
    SpreadOverRows(batch, values, count);
  }

  IntegerRunReader numbers_;
};

template <class T>
class RealDecoder final : public ColumnDecoder {
 public:
  explicit RealDecoder(const StoredColumn& column)
      : ColumnDecoder(column), bytes_(column.Open(StreamKind_DATA)) {}

 private:
  void DecodeValues(orc::ColumnVectorBatch& batch, std::size_t count) override {
    T* values = static_cast<orc::FloatingVectorBatch<T>&>(batch).data.data();
    bytes_.Read({reinterpret_cast<char*>(values), count * sizeof(T)});
    SpreadOverRows(batch, values, count);
  }

  StreamReader bytes_;
};

// Each value has a scale of its own, which Hive makes smaller than the column's where it can.
class DecimalDecoder final : public ColumnDecoder {
 public:
  explicit DecimalDecoder(const StoredColumn& column)
      : ColumnDecoder(column),
        scale_(static_cast<std::int64_t>(column.type.getScale())),
        digits_(column.Open(StreamKind_DATA)),
        scales_(column.Open(StreamKind_SECONDARY), /*is_signed=*/true) {}

 private:
  void DecodeValues(orc::ColumnVectorBatch& batch, std::size_t count) override {
    std::int64_t* values = static_cast<orc::Decimal64VectorBatch&>(batch).values.data();
    ReadVarints(digits_, {values, count});
    const std::span<const std::int64_t> scales = scales_.Next(count);
    std::int64_t differences = 0;
    for (const std::int64_t scale : scales) {
      differences |= scale ^ scale_;
    }
    for (std::size_t i = 0; differences != 0 && i < count; ++i) {
      const std::int64_t missing = scale_ - scales[i];
      if (missing < -Type::kMaxNarrowPrecision || missing > Type::kMaxNarrowPrecision) {
        throw orc::ParseError("a decimal's scale is out of range");
      }
      const auto factor =
          static_cast<std::int64_t>(PowerOfTen(static_cast<int>(std::abs(missing))));
      values[i] = missing >= 0 ? values[i] * factor : values[i] / factor;
    }
    SpreadOverRows(batch, values, count);
  }

  const std::int64_t scale_;
  StreamReader digits_;
  IntegerRunReader scales_;
};

// As the library reads an instant.
class TimestampDecoder final : public ColumnDecoder {
 public:
  explicit TimestampDecoder(const StoredColumn& column)
      : ColumnDecoder(column),
        seconds_(column.Open(StreamKind_DATA), /*is_signed=*/true),
        nanos_(column.Open(StreamKind_SECONDARY), /*is_signed=*/false) {}

 private:
  void DecodeValues(orc::ColumnVectorBatch& batch, std::size_t count) override {
    // The lowest three bits say how many zeros were dropped.
    constexpr std::array<std::int64_t, 8> kFactors = {1,       100,       1000,       10'000,
                                                      100'000, 1'000'000, 10'000'000, 100'000'000};
    auto& times = static_cast<orc::TimestampVectorBatch&>(batch);
    std::int64_t* seconds = times.data.data();
    std::int64_t* nanos = times.nanoseconds.data();
    const std::span<const std::int64_t> stored_seconds = seconds_.Next(count);
    const std::span<const std::int64_t> stored_nanos = nanos_.Next(count);
    for (std::size_t i = 0; i < count; ++i) {
      nanos[i] = (stored_nanos[i] >> 3) * kFactors[stored_nanos[i] & 7];
      seconds[i] = stored_seconds[i] + kYear2015;
      seconds[i] -= seconds[i] < 0 && HasMillis(nanos[i]) ? 1 : 0;
    }
    SpreadOverRows(batch, seconds, count);
    SpreadOverRows(batch, nanos, count);
  }

  IntegerRunReader seconds_;
  IntegerRunReader nanos_;
};

class DirectStringDecoder final : public ColumnDecoder {
 public:
  explicit DirectStringDecoder(const StoredColumn& column)
      : ColumnDecoder(column),
        bytes_(column.Open(StreamKind_DATA)),
        lengths_(column.Open(StreamKind_LENGTH), /*is_signed=*/false) {}

 private:
  void DecodeValues(orc::ColumnVectorBatch& batch, std::size_t count) override {
    auto& strings = static_cast<orc::StringVectorBatch&>(batch);
    strings.isEncoded = false;
    std::int64_t* lengths = strings.length.data();
    std::size_t total = 0;
    for (std::size_t i = 0; const std::int64_t length : lengths_.Next(count)) {
      total += lengths[i++] = CheckedLength(length);
    }
    SpreadOverRows(batch, lengths, count);
    if (total >= strings.blob.size()) {
      strings.blob.resize(total + total / 8 + 1);
    }
    char* start = strings.blob.data();
    bytes_.Read({start, total});
    char** starts = strings.data.data();
    for (std::size_t row = 0, rows = batch.numElements; row < rows; start += lengths[row++]) {
      starts[row] = start;
    }
  }

  StreamReader bytes_;
  IntegerRunReader lengths_;
};

class DictionaryDecoder final : public ColumnDecoder {
 public:
  explicit DictionaryDecoder(const StoredColumn& column)
      : ColumnDecoder(column),
        size_(column.streams.stripe().getDictionarySize(column.id)),
        bytes_(column.Open(orc::StreamKind_DICTIONARY_DATA)),
        lengths_(column.Open(StreamKind_LENGTH), /*is_signed=*/false),
        indexes_(column.Open(StreamKind_DATA), /*is_signed=*/false) {}

 private:
  void DecodeValues(orc::ColumnVectorBatch& batch, std::size_t count) override {
    auto& strings = static_cast<orc::EncodedStringVectorBatch&>(batch);
    if (!dictionary_) {
      LoadDictionary(batch.memoryPool);
    }
    strings.isEncoded = true;
    strings.dictionary = dictionary_;
    std::ranges::copy(indexes_.Next(count), strings.index.data());
    SpreadOverRows(batch, strings.index.data(), count);
  }

  void LoadDictionary(orc::MemoryPool& pool) {
    dictionary_ = std::make_shared<orc::StringDictionary>(pool);
    dictionary_->dictionaryOffset.resize(size_ + 1);
    std::int64_t* offset = dictionary_->dictionaryOffset.data();
    *offset = 0;
    for (std::size_t done = 0; done < size_; done += kBatchRows) {
      for (const std::int64_t length : lengths_.Next(std::min(kBatchRows, size_ - done))) {
        offset[1] = offset[0] + CheckedLength(length);
        ++offset;
      }
    }
    dictionary_->dictionaryBlob.resize(*offset);
    bytes_.Read({dictionary_->dictionaryBlob.data(), static_cast<std::size_t>(*offset)});
  }

  const std::size_t size_;
  StreamReader bytes_;
  IntegerRunReader lengths_;
  IntegerRunReader indexes_;
  std::shared_ptr<orc::StringDictionary> dictionary_;
};

template <class Decoder>
std::unique_ptr<StripeDecoder> DecoderIf(bool fits, const StoredColumn& column) {
  return fits ? std::make_unique<Decoder>(column) : nullptr;
}

std::unique_ptr<StripeDecoder> DecoderFor(const StoredColumn& column,
                                          const std::vector<bool>& selected) {
  const orc::Type& type = column.type;
  const orc::ColumnEncodingKind encoding = column.streams.stripe().getColumnEncoding(column.id);
  const bool direct = encoding == orc::ColumnEncodingKind_DIRECT_V2;
  switch (type.getKind()) {
    case orc::BOOLEAN:
    case orc::BYTE:
      return std::make_unique<ByteDecoder>(column);
    case orc::SHORT:
      return DecoderIf<IntegerDecoder<std::int16_t>>(direct, column);
    case orc::INT:
      return DecoderIf<IntegerDecoder<std::int32_t>>(direct, column);
    case orc::LONG:
    case orc::DATE:
      return DecoderIf<IntegerDecoder<std::int64_t>>(direct, column);
    case orc::FLOAT:
      return std::make_unique<RealDecoder<float>>(column);
    case orc::DOUBLE:
      return std::make_unique<RealDecoder<double>>(column);
    case orc::DECIMAL:
      return DecoderIf<DecimalDecoder>(
          direct && type.getPrecision() > 0 && type.getPrecision() <= Type::kMaxNarrowPrecision,
          column);
    case orc::TIMESTAMP_INSTANT:
      return DecoderIf<TimestampDecoder>(direct, column);
    case orc::STRING:
    case orc::VARCHAR:
    case orc::CHAR:
    case orc::BINARY:
      return encoding == orc::ColumnEncodingKind_DICTIONARY_V2
                 ? std::make_unique<DictionaryDecoder>(column)
                 : DecoderIf<DirectStringDecoder>(direct, column);
    case orc::STRUCT:
      break;
    default:
      return nullptr;
  }
  std::vector<std::unique_ptr<StripeDecoder>> fields;
  for (std::uint64_t i = 0; i < type.getSubtypeCount(); ++i) {
    const StoredColumn field{column.streams, *type.getSubtype(i)};
    if (selected[field.id] && !fields.emplace_back(DecoderFor(field, selected))) {
      return nullptr;
    }
  }
  return std::make_unique<StructDecoder>(column, std::move(fields));
}

}  // namespace

std::unique_ptr<StripeDecoder> StripeDecoder::Make(InputFile& file, const orc::Reader& reader,
                                                   const orc::StripeInformation& stripe,
                                                   const std::vector<bool>& selected) {
  const Compression compression{reader.getCompression(), reader.getCompressionSize()};
  if (!compression.IsKnown() || reader.getFormatVersion() != orc::FileVersion::v_0_12()) {
    return nullptr;
  }
  const StripeStreams streams(file, compression, stripe);
  return DecoderFor({streams, reader.getType()}, selected);
}

}  // namespace skep::orc_format
