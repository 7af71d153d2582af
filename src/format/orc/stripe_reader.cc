#include "format/orc/stripe_reader.h"

#include <algorithm>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "format/batch_rows.h"
#include "format/orc/pushdown.h"

namespace skep::orc_format {
namespace {

bool HasTimestamps(const ColumnPlan& plan) {
  return plan.stored.kind() == TypeKind::kTimestamp ||
         std::ranges::any_of(plan.children, HasTimestamps);
}

// Roughly what a row of the columns takes in a batch. Without a stripe, the least that any takes.
double RowBytes(const Tail& tail, const std::vector<bool>& selected, const Stripe* stripe) {
  double bytes = 0;
  for (std::size_t id = 0; id < selected.size(); ++id) {
    if (!selected[id]) {
      continue;
    }
    bytes += kValueBytes;
    if (stripe != nullptr && id < tail.sizes.size()) {
      const auto [values, text_bytes] = tail.sizes[id];
      const auto elements = static_cast<double>(std::max(values, tail.rows) - tail.rows);
      bytes += (kValueBytes * elements + std::max(static_cast<double>(text_bytes), 0.0)) *
               stripe->share / static_cast<double>(stripe->rows);
    }
  }
  return bytes;
}

}  // namespace

StripeReader::StripeReader(InputFile& file, const Tail& tail, std::span<const Stripe> stripes,
                           const ReadOptions& options, const ReadChoices& choices)
    : tail_(tail),
      options_(options),
      choices_(choices),
      stripes_(stripes),
      input_(file, &tail),
      plan_(input_.reader().getType(), tail.columns, options, choices, file.path()),
      // The C++ library, which pyarrow uses, never had another calendar.
      hybrid_(!tail.proleptic.value_or(choices.unmarked_is_proleptic ||
                                       tail.writer == orc::ORC_CPP_WRITER)) {
  if (plan_.included().empty()) {
    return;
  }
  unfiltered_.includeTypes(plan_.included())
      .setUseTightNumericVector(true)
      .setEnableLazyDecoding(true)
      .throwOnHive11DecimalOverflow(false)
      .forcedScaleOnHive11Decimal(plan_.unsized_decimal_scale().value_or(0));

  auto argument = Pushdown(false);
  const orc::Reader& reader = input_.reader();
  // Given any stripe's statistics, the library expects every stripe's.
  if (!argument || reader.getRowIndexStride() == 0 ||
      (reader.getStripeStatisticsLength() > 0 &&
       reader.getNumberOfStripeStatistics() != reader.getNumberOfStripes())) {
    return;
  }
  // Copying options that are not const would empty them.
  filtered_.emplace(std::as_const(unfiltered_)).searchArgument(std::move(argument));
  if (ReadsTimestamps()) {
    filtered_in_utc_.emplace(std::as_const(unfiltered_)).searchArgument(Pushdown(true));
  }
}

std::unique_ptr<orc::SearchArgument> StripeReader::Pushdown(bool utc) const {
  PushdownContext context{
      .reader = input_.reader(), .tail = tail_, .plan = plan_, .hybrid = hybrid_, .utc = utc};
  if (plan_.row() != nullptr) {
    const auto statistics = input_.reader().getStatistics();
    const auto id = static_cast<std::uint32_t>(plan_.row()->getColumnId());
    context.row_may_be_null =
        id >= statistics->getNumberOfColumns() || statistics->getColumnStatistics(id)->hasNull();
  }
  return MakeSearchArgument(options_.predicate, context);
}

bool StripeReader::NextStripe() {
  rows_.reset();
  decoder_.reset();
  while (!stripes_.empty()) {
    const Stripe& stripe = stripes_.front();
    stripes_ = stripes_.subspan(1);
    if (plan_.included().empty() || Start(stripe)) {
      next_row_ = stripe.first_row;
      end_row_ = stripe.first_row + stripe.rows;
      return true;
    }
  }
  return false;
}

// Each stripe has a row reader of its own, made only once the stripe is known to be sound.
bool StripeReader::Start(const Stripe& stripe) {
  if (filtered_ && !input_.MayHoldRows(filtered_->range(stripe.offset, 1))) {
    return false;
  }
  const orc::Reader& reader = input_.reader();
  const std::unique_ptr<orc::StripeInformation> information = input_.OpenStripe(stripe);
  const TimeZone zone = ZoneOf(*information);
  clock_ = StripeClock(zone, hybrid_, tail_.writer == orc::ORC_JAVA_WRITER);

  rows_ = reader.createRowReader(unfiltered_.range(stripe.offset, 1));
  batch_rows_ = BatchRowsFor(RowBytes(tail_, rows_->getSelectedColumns(), &stripe));
  decoder_ = StripeDecoder::Make(input_.file(), reader, *information, rows_->getSelectedColumns());
  if (filtered_ && HasRowIndexes(stripe, rows_->getSelectedColumns())) {
    orc::RowReaderOptions& options =
        filtered_in_utc_ && zone.IsUtc() ? *filtered_in_utc_ : *filtered_;
    // Only the library can skip row groups, which pays if there are enough to skip.
    constexpr double kLeastShareToDecodeAll = 0.9;
    const double share = input_.ShareToRead(options.range(stripe.offset, 1), *information);
    if (share == 0) {
      return false;
    }
    if (!decoder_ || share < kLeastShareToDecodeAll) {
      decoder_.reset();
      rows_ = reader.createRowReader(options);
    }
  }
  return true;
}

bool StripeReader::ReadsTimestamps() const {
  return std::ranges::any_of(options_.projection,
                             [&](std::size_t index) { return HasTimestamps(plan_.column(index)); });
}

TimeZone StripeReader::ZoneOf(const orc::StripeInformation& stripe) const {
  const std::string& name = stripe.getWriterTimezone();
  if (const std::optional<TimeZone> zone = name.empty() ? choices_.zone : TimeZone::Find(name)) {
    return *zone;
  }
  if (ReadsTimestamps()) {
    throw Error(ErrorCode::kCorruptFile,
                fmt::format("{} holds timestamps in the unknown time zone '{}'",
                            input_.reader().getStreamName(), name));
  }
  return choices_.zone;
}

// Without an entry for each row group, the library would skip every row or read past the index.
bool StripeReader::HasRowIndexes(const Stripe& stripe, const std::vector<bool>& selected) const {
  std::set<std::uint32_t> ids;
  for (std::uint32_t id = 0; id < selected.size(); ++id) {
    if (selected[id]) {
      ids.insert(id);
    }
  }
  const orc::Reader& reader = input_.reader();
  const std::uint64_t groups = (stripe.rows - 1) / reader.getRowIndexStride() + 1;
  const auto indexes = reader.getRowGroupIndex(static_cast<std::uint32_t>(stripe.index), ids);
  return std::ranges::all_of(ids, [&](std::uint32_t id) {
    const auto found = indexes.find(id);
    // The root has no data to seek in, and Trino writes no index for it.
    return found == indexes.end() ? id == 0 : found->second.positions.size() == groups;
  });
}

std::unique_ptr<orc::ColumnVectorBatch> StripeReader::MakeBatch() const {
  return rows_ ? rows_->createRowBatch(
                     BatchRowsFor(RowBytes(tail_, rows_->getSelectedColumns(), nullptr)))
               : nullptr;
}

std::size_t StripeReader::Advance(orc::ColumnVectorBatch* batch) {
  if (rows_ && !decoder_) {
    batch->capacity = batch_rows_;  // The library reads as many.
    if (!rows_->next(*batch)) {
      return 0;
    }
    row_number_ = static_cast<std::int64_t>(rows_->getRowNumber());
    return batch->numElements;
  }
  row_number_ = next_row_;
  next_row_ = std::min(end_row_, next_row_ + static_cast<std::int64_t>(batch_rows_));
  const std::size_t rows = next_row_ - row_number_;
  if (decoder_ && rows > 0) {
    decoder_->Begin(*batch, rows, nullptr);
    row_decoder_ = nullptr;
  }
  return rows;
}

orc::ColumnVectorBatch* StripeReader::Column(orc::ColumnVectorBatch* batch, std::size_t index,
                                             ChosenRows chosen) {
  const ColumnPlan& column = plan_.column(index);
  if (column.source == nullptr) {
    return nullptr;
  }
  const auto field = [](orc::ColumnVectorBatch* parent, std::size_t slot) {
    return static_cast<orc::StructVectorBatch*>(parent)->fields[slot];
  };
  const auto presence = [](const orc::ColumnVectorBatch* parent) {
    return parent->hasNulls ? parent->notNull.data() : nullptr;
  };
  StripeDecoder* decoder = decoder_.get();
  if (plan_.IsInsideRow(index)) {
    orc::ColumnVectorBatch* row = field(batch, plan_.row_slot());
    if (decoder != nullptr && row_decoder_ == nullptr) {
      row_decoder_ = &decoder->Field(plan_.row_slot());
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
