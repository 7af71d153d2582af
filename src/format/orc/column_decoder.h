// What the decoders of a stripe's columns share: their streams, and which rows are NULL.
#pragma once

#include <map>
#include <optional>

#include <orc/Exceptions.hh>

#include "format/orc/run_readers.h"
#include "format/orc/stripe_decoder.h"

namespace skep::orc_format {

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
  // With no branch, since NULLs come at random. A NULL gets some other row's value.
  for (std::size_t row = batch.numElements; row > count;) {
    --row;
    count -= present[row];
    values[row] = values[count];
  }
}

inline std::int64_t CheckedLength(std::int64_t length) {
  if (length < 0 || length > INT32_MAX) {
    throw orc::ParseError("a string or list has an impossible length");
  }
  return length;
}

class ColumnDecoder : public StripeDecoder {
 public:
  explicit ColumnDecoder(const StoredColumn& column);

  void Decode(orc::ColumnVectorBatch& batch, std::size_t rows, const char* parent,
              ChosenRows chosen) final;
  void Skip(std::size_t rows) final;

 protected:
  // Returns how many of the rows are not NULL.
  std::size_t DecodePresence(orc::ColumnVectorBatch& batch, std::size_t rows, const char* parent);

 private:
  // The picks are the values of the batch's rows that are not NULL.
  virtual void DecodeValues(orc::ColumnVectorBatch& batch, const Picks& picks) = 0;
  virtual void SkipValues(std::size_t count) = 0;

  const bool is_nested_;
  std::optional<ByteRunReader> presence_;
};

// For a type that is not nested. Null if its encoding is not a usual one.
std::unique_ptr<StripeDecoder> MakeValueDecoder(const StoredColumn& column);

}  // namespace skep::orc_format
