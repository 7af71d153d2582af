#include "format/orc/stripe_reader.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "format/batch_rows.h"
#include "format/orc/library.h"

namespace skep::orc_format {
namespace {

bool HasTimestamps(const ColumnPlan& plan) {
  return plan.stored.kind() == TypeKind::kTimestamp ||
         std::ranges::any_of(plan.children, HasTimestamps);
}

// Roughly what a row of the columns takes in a batch, going by the file's statistics.
double RowBytes(const Tail& tail, const std::vector<bool>& selected, const Stripe& stripe) {
  const double share = static_cast<double>(stripe.end - stripe.offset) /
                       static_cast<double>(tail.message.file_length());
  double bytes = 0;
  for (std::size_t id = 0; id < selected.size(); ++id) {
    if (selected[id]) {
      const proto::ColumnStatistics column = tail.Statistics(id);
      const double elements =
          std::max(static_cast<double>(column.values()) - static_cast<double>(tail.rows), 0.0);
      const auto text_bytes = static_cast<double>(
          std::max({column.strings().sum(), column.binaries().sum(), std::int64_t{0}}));
      bytes += kValueBytes +
               (kValueBytes * elements + text_bytes) * share / static_cast<double>(stripe.rows);
    }
  }
  return bytes;
}

}  // namespace

StripeReader::StripeReader(InputFile& file, const Tail& tail, const FileShape& shape,
                           std::span<const Stripe> stripes, const ReadOptions& options,
                           const ReadChoices& choices)
    : tail_(tail),
      shape_(shape),
      options_(options),
      choices_(choices),
      stripes_(stripes),
      // Iceberg has no other calendar, whatever its files say.
      hybrid_(!options.schema.ids &&
              !tail.IsProleptic(choices.unmarked_is_proleptic).value_or(false)),
      body_(file, tail),
      chooser_(options.predicate, {tail, plan(), hybrid_}, body_) {}

bool StripeReader::NextStripe() {
  library_rows_.reset();
  decoder_.reset();
  while (!stripes_.empty()) {
    const Stripe& stripe = stripes_.front();
    stripes_ = stripes_.subspan(1);
    ranges_ = {{stripe.first_row, stripe.first_row + stripe.rows}};
    range_ = 0;
    next_row_ = stripe.first_row;
    if (plan().included().empty() || Start(stripe)) {
      return true;
    }
  }
  ranges_.clear();
  return false;
}

bool StripeReader::Start(const Stripe& stripe) {
  if (!chooser_.MayHoldRows(stripe)) {
    return false;
  }
  const StripeStreams streams = body_.OpenStripe(stripe);
  const TimeZone zone = ZoneOf(streams);
  std::vector<RowRange> chosen = chooser_.Choose(stripe, streams, zone.IsUtc());
  if (chosen.empty()) {
    return false;
  }
  clock_ = StripeClock(zone, hybrid_, tail_.writer == orc::ORC_JAVA_WRITER);
  batch_rows_ = BatchRowsFor(RowBytes(tail_, shape_.selected(), stripe));
  if (tail_.HasStructRoot()) {
    decoder_ = StripeDecoder::Make(tail_, streams, shape_.root(), shape_.selected());
  }

  // Only the library can seek, and it does not check that there are indexes to seek by.
  const bool has_gaps = chosen.size() > 1 || chosen[0].first > stripe.first_row;
  const bool seeks = has_gaps && tail_.HasStructRoot() &&
                     (!decoder_ || AreSparse(chosen, stripe)) &&
                     HasRowIndexes(tail_, stripe, streams, shape_.selected());
  if (decoder_ || seeks || !has_gaps) {
    ranges_ = std::move(chosen);
  }
  if (!decoder_ || seeks) {
    decoder_.reset();
    if (!library_) {
      library_ = OpenWithLibrary(&body_.file(), tail_);
    }
    library_rows_ = library_->createRowReader(shape_.LibraryOptions().range(stripe.offset, 1));
  }
  return true;
}

bool StripeReader::AreSparse(const std::vector<RowRange>& ranges, const Stripe& stripe) {
  // Our decoders pass over this many bytes while the library gets ready, and then over five rows
  // for each that it decodes.
  constexpr std::int64_t kHeadStart = 256 << 10;
  constexpr std::int64_t kLead = 5;
  std::int64_t rows = 0;
  for (const auto& [first, end] : ranges) {
    rows += end - first;
  }
  const std::int64_t span = ranges.back().end - stripe.first_row;
  return rows < span / kLead &&
         Int128{stripe.end - stripe.offset} * span / stripe.rows > kHeadStart;
}

TimeZone StripeReader::ZoneOf(const StripeStreams& streams) const {
  const std::string& name = streams.writer_zone();
  if (const std::optional<TimeZone> zone = name.empty() ? choices_.zone : TimeZone::Find(name)) {
    return *zone;
  }
  if (std::ranges::any_of(options_.projection,
                          [&](std::size_t index) { return HasTimestamps(plan().column(index)); })) {
    throw Error(ErrorCode::kCorruptFile,
                fmt::format("{} holds timestamps in the unknown time zone '{}'",
                            body_.file().path(), name));
  }
  return choices_.zone;
}

std::unique_ptr<orc::ColumnVectorBatch> StripeReader::MakeBatch() const {
  if (plan().included().empty()) {
    return nullptr;
  }
  const auto columns = static_cast<double>(std::ranges::count(shape_.selected(), true));
  return shape_.MakeBatch(BatchRowsFor(columns * kValueBytes));
}

std::size_t StripeReader::Advance(orc::ColumnVectorBatch* batch) {
  range_ += range_ < ranges_.size() && next_row_ == ranges_[range_].end ? 1 : 0;
  if (range_ >= ranges_.size()) {
    return 0;
  }
  const auto [first, end] = ranges_[range_];
  if (next_row_ < first) {
    decoder_ ? decoder_->Skip(first - next_row_) : library_rows_->seekToRow(first);
  }
  row_number_ = std::max(next_row_, first);
  const std::size_t rows = std::min<std::size_t>(batch_rows_, end - row_number_);
  next_row_ = row_number_ + static_cast<std::int64_t>(rows);
  if (decoder_) {
    decoder_->Begin(*batch, rows, nullptr);
    row_decoder_ = nullptr;
  } else if (library_rows_) {
    // The library reads as many rows as the batch has room for.
    const std::uint64_t capacity = std::exchange(batch->capacity, rows);
    library_rows_->next(*batch);
    batch->capacity = capacity;
    if (batch->numElements != rows) {
      throw orc::ParseError("a stripe ends before its rows do");
    }
  }
  return rows;
}

orc::ColumnVectorBatch* StripeReader::Column(orc::ColumnVectorBatch* batch, std::size_t index,
                                             ChosenRows chosen) {
  const ColumnPlan& column = plan().column(index);
  if (column.source == nullptr) {
    return nullptr;
  }
  if (!tail_.HasStructRoot()) {
    return batch;
  }
  const auto field = [](orc::ColumnVectorBatch* parent, std::size_t slot) {
    return static_cast<orc::StructVectorBatch*>(parent)->fields[slot];
  };
  const auto presence = [](const orc::ColumnVectorBatch* parent) {
    return parent->hasNulls ? parent->notNull.data() : nullptr;
  };
  StripeDecoder* decoder = decoder_.get();
  if (plan().IsInsideRow(index)) {
    orc::ColumnVectorBatch* row = field(batch, plan().row_slot());
    if (decoder != nullptr && row_decoder_ == nullptr) {
      row_decoder_ = &decoder->Field(plan().row_slot());
      row_decoder_->Begin(*row, batch->numElements, presence(batch));
    }
    batch = row;
    decoder = decoder != nullptr ? row_decoder_ : nullptr;
  }
  orc::ColumnVectorBatch* part = field(batch, column.slot);
  if (decoder != nullptr) {
    decoder->Field(column.slot).Decode(*part, batch->numElements, presence(batch), chosen);
  }
  return part;
}

}  // namespace skep::orc_format
