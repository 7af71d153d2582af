// Reads the chosen stripes of one file into the library's batches, skipping what it can.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "format/orc/clock.h"
#include "format/orc/column_plan.h"
#include "format/orc/input.h"
#include "format/orc/stripe_decoder.h"

namespace skep::orc_format {

// Whatever it is given must outlive it. Damage throws the library's exceptions.
class StripeReader {
 public:
  StripeReader(InputFile& file, const Tail& tail, std::span<const Stripe> stripes,
               const ReadOptions& options, const ReadChoices& choices);

  const FilePlan& plan() const { return plan_; }

  // Takes the place of reading. See FormatScan::PlanReads.
  std::vector<ReadStep> PlanReads(const FetchNow& fetch);

  // Moves to the next stripe that may hold matching rows, or returns false.
  bool NextStripe();

  // The rest concern the current stripe. A batch serves for every stripe. It is null if no column
  // of the file is needed, and then rows are counted without reading any.
  std::unique_ptr<orc::ColumnVectorBatch> MakeBatch() const;
  // Returns the number of rows, at most kBatchRows, or 0 at the stripe's end.
  std::size_t Advance(orc::ColumnVectorBatch* batch);
  // Then gives the part of that batch that holds a column, as ReadOptions counts them, or null if
  // the file lacks it. The part has just the chosen rows, or else every row. Once for each column.
  orc::ColumnVectorBatch* Column(orc::ColumnVectorBatch* batch, std::size_t index,
                                 ChosenRows chosen);
  // The position in the file of the first row of the latest batch.
  std::int64_t row_number() const { return row_number_; }
  const StripeClock& clock() const { return clock_; }

 private:
  bool Start(const Stripe& stripe);
  std::unique_ptr<orc::SearchArgument> Pushdown(bool utc) const;
  bool ReadsTimestamps() const;
  TimeZone ZoneOf(const orc::StripeInformation& stripe) const;
  bool HasRowIndexes(const Stripe& stripe, const std::vector<bool>& selected) const;
  void LeaveOutSkipped(const Stripe& stripe, const std::vector<bool>& selected, ReadStep& streams);

  const Tail& tail_;
  const ReadOptions& options_;
  const ReadChoices& choices_;
  std::span<const Stripe> stripes_;  // Those still to come.
  Input input_;
  FilePlan plan_;
  bool hybrid_;
  orc::RowReaderOptions unfiltered_;
  // Each has a search argument or is absent. The second is for stripes written in UTC.
  std::optional<orc::RowReaderOptions> filtered_;
  std::optional<orc::RowReaderOptions> filtered_in_utc_;

  std::unique_ptr<orc::RowReader> rows_;
  std::unique_ptr<StripeDecoder> decoder_;  // If there is one, `rows_` only makes batches.
  StripeDecoder* row_decoder_ = nullptr;    // Of an event's `row`, once begun for this batch.
  StripeClock clock_;
  std::size_t batch_rows_ = kBatchRows;
  std::int64_t row_number_ = 0;
  std::int64_t next_row_ = 0;
  std::int64_t end_row_ = 0;
};

}  // namespace skep::orc_format
