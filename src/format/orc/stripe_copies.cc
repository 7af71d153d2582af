#include "format/orc/stripe_copies.h"

#include <algorithm>

#include "format/orc/types.h"

namespace skep::orc_format {
namespace {

// Only Skep's files have checksums, and they follow its conventions in all else.
bool HasLayout(const orc::Reader& reader, const Tail& tail, const FileLayout& layout) {
  const WriteChoices& choices = layout.choices;
  return tail.checksums && tail.proleptic == choices.proleptic &&
         reader.getCompression() == choices.codec &&
         std::cmp_equal(reader.getCompressionSize(), choices.block_size) &&
         std::cmp_equal(reader.getRowIndexStride(), choices.stride) &&
         ToOrcSchema(tail.columns)->toString() == layout.root->toString();
}

bool HasFittingSize(const orc::StripeInformation& stripe, const WriteChoices& choices) {
  const auto rows = static_cast<std::int64_t>(stripe.getNumberOfRows());
  const auto bytes = static_cast<std::int64_t>(stripe.getLength());
  // A stripe ends after the batch that fills it, and its size counts bytes before compression.
  return rows < choices.stripe_rows + std::int64_t{kBatchRows} && bytes <= choices.stripe_size &&
         (rows >= choices.stripe_rows / 2 || bytes >= choices.stripe_size / 8);
}

bool HasBloomFilters(const orc::StripeInformation& stripe, const WriteChoices& choices) {
  std::set<std::uint64_t> columns;
  for (std::uint64_t i = 0; i < stripe.getNumberOfStreams(); ++i) {
    if (const auto stream = stripe.getStreamInformation(i);
        stream->getKind() == orc::StreamKind_BLOOM_FILTER_UTF8) {
      columns.insert(stream->getColumnId());
    }
  }
  return columns == choices.bloom_columns;
}

}  // namespace

std::optional<std::vector<EncodedStripe>> CopyStripes(Input& input, const Tail& tail,
                                                      std::span<const Stripe> stripes,
                                                      const FileLayout& layout) {
  const auto fits = [&](const Stripe& stripe) {
    return HasFittingSize(*input.reader().getStripe(stripe.index), layout.choices) &&
           HasBloomFilters(*input.OpenStripe(stripe), layout.choices);
  };
  if (!HasLayout(input.reader(), tail, layout) || !std::ranges::all_of(stripes, fits)) {
    return std::nullopt;
  }
  const proto::StripeStatistics statistics = ReadStripeStatistics(input);
  if (std::cmp_not_equal(statistics.stripes_size(), input.reader().getNumberOfStripes())) {
    return std::nullopt;
  }
  std::vector<EncodedStripe> copies;
  for (const Stripe& stripe : stripes) {
    const auto place = input.reader().getStripe(stripe.index);
    const auto& columns = statistics.stripes(static_cast<int>(stripe.index)).columns();
    if (std::cmp_not_equal(columns.size(), layout.root->getMaximumColumnId() + 1)) {
      return std::nullopt;
    }
    EncodedStripe& copy = copies.emplace_back(EncodedStripe{
        .bytes = std::string(place->getLength(), '\0'),
        .index_length = place->getIndexLength(),
        .data_length = place->getDataLength(),
        .rows = stripe.rows,
        .statistics = {columns.begin(), columns.end()},
    });
    input.file().ReadAt(stripe.offset, copy.bytes);
  }
  return copies;
}

}  // namespace skep::orc_format
