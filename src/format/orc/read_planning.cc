// Which bytes a StripeReader will read.

#include <algorithm>

#include "format/orc/stripe_reader.h"

namespace skep::orc_format {
namespace {

struct SelectedStreams {
  std::vector<ByteRange> indexes;
  std::vector<ByteRange> data;
};

ByteRange RangeAt(std::uint64_t offset, std::uint64_t length) {
  return {static_cast<std::int64_t>(offset), static_cast<std::int64_t>(length)};
}

std::uint64_t StartOfData(const orc::StripeInformation& stripe) {
  return stripe.getOffset() + stripe.getIndexLength();
}

SelectedStreams StreamsOf(const orc::StripeInformation& stripe, const std::vector<bool>& selected) {
  SelectedStreams found;
  for (std::uint64_t i = 0; i < stripe.getNumberOfStreams(); ++i) {
    const auto stream = stripe.getStreamInformation(i);
    if (selected.at(stream->getColumnId())) {
      (stream->getOffset() < StartOfData(stripe) ? found.indexes : found.data)
          .push_back(RangeAt(stream->getOffset(), stream->getLength()));
    }
  }
  return found;
}

// Compaction may copy such a stripe, indexes and all, and the rest costs other readers little.
bool IsNearlyAllOf(const orc::StripeInformation& stripe, const std::vector<ByteRange>& streams) {
  std::uint64_t bytes = 0;
  for (const ByteRange& stream : streams) {
    bytes += static_cast<std::uint64_t>(stream.length);
  }
  return bytes >= stripe.getLength() / 8 * 7;
}

}  // namespace

std::vector<ReadStep> StripeReader::PlanReads(const FetchNow& fetch) {
  if (plan_.included().empty()) {
    return {};
  }
  std::vector<Stripe> stripes;
  std::vector<ByteRange> footers;
  for (const Stripe& stripe : stripes_) {
    if (!filtered_ || input_.MayHoldRows(filtered_->range(stripe.offset, 1))) {
      const auto sizes = input_.reader().getStripe(stripe.index);
      footers.push_back(
          RangeAt(StartOfData(*sizes) + sizes->getDataLength(), sizes->getFooterLength()));
      stripes.push_back(stripe);
    }
  }
  fetch(footers);

  const std::vector<bool> selected =
      input_.reader().createRowReader(unfiltered_)->getSelectedColumns();
  std::vector<ReadStep> steps;
  std::vector<ByteRange> indexes;
  for (const Stripe& stripe : stripes) {
    const auto information = input_.OpenStripe(stripe);
    SelectedStreams streams = StreamsOf(*information, selected);
    if (!filtered_ && IsNearlyAllOf(*information, streams.data)) {
      streams.data = StreamsOf(*information, std::vector(selected.size(), true)).data;
      streams.data.push_back(RangeAt(information->getOffset(), information->getIndexLength()));
    }
    std::ranges::copy(streams.indexes, std::back_inserter(indexes));
    steps.push_back(std::move(streams.data));
  }
  if (filtered_) {
    fetch(indexes);
    for (std::size_t i = 0; i < stripes.size(); ++i) {
      LeaveOutSkipped(stripes[i], selected, steps[i]);
    }
  }
  return steps;
}

// Where most row groups are skipped, the reader fetches its own parts of long streams.
void StripeReader::LeaveOutSkipped(const Stripe& stripe, const std::vector<bool>& selected,
                                   ReadStep& streams) {
  constexpr double kLeastShareToFetchAll = 0.2;
  constexpr std::int64_t kLongestShortStream = 512 << 10;
  const auto information = input_.OpenStripe(stripe);
  if (!HasRowIndexes(stripe, selected)) {
    return;
  }
  orc::RowReaderOptions& options =
      filtered_in_utc_ && ZoneOf(*information).IsUtc() ? *filtered_in_utc_ : *filtered_;
  const double share = input_.ShareToRead(options.range(stripe.offset, 1), *information);
  std::erase_if(streams, [&](const ByteRange& stream) {
    return share == 0 || (share < kLeastShareToFetchAll && stream.length > kLongestShortStream);
  });
}

}  // namespace skep::orc_format
