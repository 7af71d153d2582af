#include "format/orc/stripe_encoder.h"

#include <algorithm>
#include <utility>

#include "format/orc/block_compressor.h"
#include "format/orc/checksums.h"
#include "format/orc/statistics.h"
#include "format/orc/types.h"

namespace skep::orc_format {
namespace {

// The index or the data of a stripe: streams end to end, and their descriptions.
class StripeSection {
 public:
  explicit StripeSection(BlockCompressor& compressor) : compressor_(compressor) {}

  // Returns what BlockCompressor::Append does.
  std::vector<std::size_t> Add(std::size_t column, orc::StreamKind kind, std::string_view plain) {
    const std::size_t start = bytes.size();
    std::vector<std::size_t> blocks = compressor_.Append(bytes, plain);
    AppendChecksums(*footer.mutable_checksums(), std::string_view(bytes).substr(start));
    proto::StripeFooter::Stream& stream = *footer.add_streams();
    stream.set_kind(kind);
    stream.set_column(column);
    stream.set_length(bytes.size() - start);
    return blocks;
  }

  std::string bytes;
  proto::StripeFooter footer;  // Of these streams alone.

 private:
  BlockCompressor& compressor_;
};

void AddPositions(proto::RowIndex& groups, const PlainStream& plain,
                  const std::vector<std::size_t>& blocks, std::size_t block_size) {
  for (int group = 0; !plain.starts.empty() && group < groups.entries_size(); ++group) {
    proto::RowIndex::Entry& entry = *groups.mutable_entries(group);
    const std::size_t start = plain.starts[group];
    if (!blocks.empty()) {
      entry.add_positions(blocks[start / block_size]);
    }
    entry.add_positions(blocks.empty() ? start : start % block_size);
    if (plain.in_runs) {
      entry.add_positions(0);
    }
    if (!plain.start_bits.empty()) {
      entry.add_positions(plain.start_bits[group]);
    }
  }
}

void DescribeEncoding(const EncodedColumn& column, proto::StripeFooter::Encoding& encoding) {
  encoding.set_kind(column.encoding);
  if (column.dictionary_size) {
    encoding.set_dictionary_size(*column.dictionary_size);
  }
  if (!column.bloom_index.filters().empty()) {
    encoding.set_bloom_encoding(orc::UTF8);
  }
}

}  // namespace

FileLayout::FileLayout(const FileSchema& schema, bool events)
    : table(schema.table),
      ids(schema.ids),
      root(ToOrcSchema(events ? EventFileColumns(schema.columns) : schema.columns)),
      choices(ChooseForWriting(schema, events ? *root->getSubtype(kEventColumns) : *root)),
      clock(!choices.proleptic) {}

ColumnEncoder& StripeEncoder::Root() {
  if (!root_) {
    root_ = MakeColumnEncoder({*layout_.root, layout_.choices, layout_.clock});
  }
  return *root_;
}

std::int64_t StripeEncoder::Add(const ColumnView& rows, std::size_t count) {
  const std::int64_t stride = layout_.choices.stride > 0 ? layout_.choices.stride : INT64_MAX;
  std::int64_t size = 0;
  for (std::size_t first = 0; first < count;) {
    if (rows_in_group_ == stride) {
      Root().EndRowGroup();
      rows_in_group_ = 0;
    }
    const std::size_t part = std::min<std::size_t>(count - first, stride - rows_in_group_);
    size += static_cast<std::int64_t>(Root().Add(rows, {.count = part, .first = first}));
    rows_in_group_ += static_cast<std::int64_t>(part);
    first += part;
  }
  rows_ += static_cast<std::int64_t>(count);
  plain_size_ += size;
  return size;
}

bool StripeEncoder::full() const {
  return rows_ >= layout_.choices.stripe_rows ||
         (root_ && std::cmp_greater_equal(root_->HeldBytes(), layout_.choices.stripe_size));
}

EncodedStripe StripeEncoder::Finish() {
  std::vector<EncodedColumn> columns;
  Root().EndRowGroup();
  std::exchange(root_, nullptr)->Finish(columns);
  rows_in_group_ = 0;
  EncodedStripe stripe{.rows = std::exchange(rows_, 0),
                       .plain_size = std::exchange(plain_size_, 0)};

  BlockCompressor compressor(layout_.choices);
  StripeSection index(compressor);
  StripeSection data(compressor);
  proto::StripeFooter& footer = index.footer;
  for (std::size_t id = 0; id < columns.size(); ++id) {
    EncodedColumn column = std::move(columns[id]);
    proto::RowIndex& groups = column.row_index;
    for (const auto& [kind, plain] : column.streams) {
      AddPositions(groups, plain, data.Add(id, kind, plain.bytes), layout_.choices.block_size);
    }
    if (layout_.choices.stride > 0) {
      index.Add(id, orc::StreamKind_ROW_INDEX, groups.SerializeAsString());
    }
    if (!column.bloom_index.filters().empty()) {
      index.Add(id, orc::StreamKind_BLOOM_FILTER_UTF8, column.bloom_index.SerializeAsString());
    }
    DescribeEncoding(column, *footer.add_encodings());
    const orc::Type& type = *layout_.root->getTypeByColumnId(id);
    proto::ColumnStatistics& total = stripe.statistics.emplace_back(groups.entries(0).statistics());
    for (int group = 1; group < groups.entries_size(); ++group) {
      MergeStatistics(total, groups.entries(group).statistics(), type);
    }
  }
  footer.mutable_streams()->MergeFrom(data.footer.streams());
  footer.mutable_checksums()->append(data.footer.checksums());
  footer.set_writer_zone("GMT");
  stripe.index_length = index.bytes.size();
  stripe.data_length = data.bytes.size();
  stripe.bytes = std::move(data.bytes);
  stripe.bytes.insert(0, index.bytes);
  compressor.Append(stripe.bytes, footer.SerializeAsString());
  return stripe;
}

}  // namespace skep::orc_format
