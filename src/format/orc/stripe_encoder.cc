#include "format/orc/stripe_encoder.h"

#include <algorithm>
#include <utility>

#include "format/orc/block_compressor.h"
#include "format/orc/checksums.h"
#include "format/orc/fields.h"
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
    AppendChecksums(checksums, std::string_view(bytes).substr(start));
    Message& described = streams.emplace_back();
    described.SetUnsigned(stream::kKind, kind);
    described.SetUnsigned(stream::kColumn, column);
    described.SetUnsigned(stream::kLength, bytes.size() - start);
    return blocks;
  }

  std::string bytes;
  std::vector<Message> streams;
  std::string checksums;

 private:
  BlockCompressor& compressor_;
};

using GroupPositions = std::vector<std::vector<std::uint64_t>>;

void AddPositions(GroupPositions& groups, const PlainStream& plain,
                  const std::vector<std::size_t>& blocks, std::size_t block_size) {
  for (std::size_t group = 0; !plain.starts.empty() && group < groups.size(); ++group) {
    std::vector<std::uint64_t>& positions = groups[group];
    const std::size_t start = plain.starts[group];
    if (!blocks.empty()) {
      positions.push_back(blocks[start / block_size]);
    }
    positions.push_back(blocks.empty() ? start : start % block_size);
    if (plain.in_runs) {
      positions.push_back(0);
    }
    if (!plain.start_bits.empty()) {
      positions.push_back(plain.start_bits[group]);
    }
  }
}

void AddIndex(StripeSection& index, std::size_t id, const EncodedColumn& column,
              const GroupPositions& positions) {
  std::vector<Message> entries(positions.size());
  for (std::size_t group = 0; group < entries.size(); ++group) {
    entries[group].SetPacked(row_index::kPositions, positions[group]);
    entries[group].SetChild(row_index::kStatistics, column.statistics[group]);
  }
  Message rows;
  rows.SetChildren(row_index::kEntries, entries);
  index.Add(id, orc::StreamKind_ROW_INDEX, rows.Serialize());
  if (!column.bloom_filters.empty()) {
    Message filters;
    filters.SetChildren(bloom_index::kFilters, column.bloom_filters);
    index.Add(id, orc::StreamKind_BLOOM_FILTER_UTF8, filters.Serialize());
  }
}

Message DescribeEncoding(const EncodedColumn& column) {
  Message described;
  described.SetUnsigned(encoding::kKind, column.encoding);
  if (column.dictionary_size) {
    described.SetUnsigned(encoding::kDictionarySize, *column.dictionary_size);
  }
  if (!column.bloom_filters.empty()) {
    described.SetUnsigned(encoding::kBloomEncoding, orc::UTF8);
  }
  return described;
}

}  // namespace

FileLayout::FileLayout(const FileSchema& schema, bool events)
    : table(schema.table),
      root(ToOrcSchema(events ? EventFileColumns(schema.columns) : schema.columns)),
      choices(ChooseForWriting(schema, events ? *root->getSubtype(kEventNames.size()) : *root)),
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
  std::vector<Message> encodings;
  for (std::size_t id = 0; id < columns.size(); ++id) {
    const EncodedColumn column = std::move(columns[id]);
    GroupPositions positions(column.statistics.size());
    for (const auto& [kind, plain] : column.streams) {
      AddPositions(positions, plain, data.Add(id, kind, plain.bytes), layout_.choices.block_size);
    }
    if (layout_.choices.stride > 0) {
      AddIndex(index, id, column, positions);
    }
    encodings.push_back(DescribeEncoding(column));
    const orc::Type& type = *layout_.root->getTypeByColumnId(id);
    Message& total = stripe.statistics.emplace_back(column.statistics[0]);
    for (std::size_t group = 1; group < column.statistics.size(); ++group) {
      total = MergeStatistics(total, column.statistics[group], type);
    }
  }
  Message description;
  index.streams.insert(index.streams.end(), data.streams.begin(), data.streams.end());
  description.SetChildren(stripe_footer::kStreams, index.streams);
  description.SetChildren(stripe_footer::kEncodings, encodings);
  description.SetBytes(stripe_footer::kWriterZone, "GMT");
  description.SetBytes(kChecksumsField, index.checksums + data.checksums);
  stripe.index_length = index.bytes.size();
  stripe.data_length = data.bytes.size();
  stripe.bytes = std::move(data.bytes);
  stripe.bytes.insert(0, index.bytes);
  compressor.Append(stripe.bytes, description.Serialize());
  return stripe;
}

}  // namespace skep::orc_format
