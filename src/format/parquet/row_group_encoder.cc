#include "format/parquet/row_group_encoder.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

#include "format/checksum.h"
#include "format/parquet/hybrid_runs.h"
#include "format/parquet/shredder.h"
#include "format/parquet/thrift_writer.h"
#include "skep/error.h"

namespace skep::parquet {
namespace {

// A row group is one task for a reader, so data that compresses well must still make several.
constexpr std::int64_t kMostGroupRows = 1 << 20;
constexpr std::size_t kMostPageEntries = 20'000;  // As Apache's Java writer has for rows.

// A reader holds a page and a dictionary of every column, so with many columns they are smaller.
ChunkLimits LimitsOf(const FileLayout& layout) {
  const std::size_t leaves = layout.leaves.size();
  const std::size_t share = std::max<std::size_t>((16 << 20) / leaves, 4 << 10);
  return {.page_bytes = std::min<std::size_t>(share, 256 << 10),
          .dictionary_bytes = std::min<std::size_t>(2 * share, 1 << 20),
          .dictionary_memory = layout.memory_budget / 2 / leaves};
}

void AppendLevels(std::string& out, std::vector<std::uint16_t>& levels, unsigned highest) {
  if (highest > 0) {
    const std::size_t start = out.size() + kWordSize;
    out.resize(start);
    AppendHybridRuns(out, levels, std::bit_width(highest));
    const auto size = static_cast<std::uint32_t>(out.size() - start);
    std::memcpy(out.data() + start - kWordSize, &size, kWordSize);
  }
  levels.clear();
}

std::int32_t PageSize(std::size_t size) {
  if (size > INT32_MAX) {
    throw Error(ErrorCode::kLimitExceeded, "a row is too large for Parquet, whose limit is 2 GB");
  }
  return static_cast<std::int32_t>(size);
}

}  // namespace

// Pages end only between batches, and so between rows.
class RowGroupEncoder::ChunkEncoder {
 public:
  ChunkEncoder(RowGroupEncoder& group, const LeafLayout& leaf)
      : group_(group),
        leaf_(leaf),
        values_(MakeValueEncoder(leaf, LimitsOf(group.layout_), group.old_times_)) {}

  // The group has already counted the rows.
  std::size_t Add(const ColumnView& column, const Entries& entries) {
    definitions_.insert(definitions_.end(), entries.definition_levels.begin(),
                        entries.definition_levels.end());
    repetitions_.insert(repetitions_.end(), entries.repetition_levels.begin(),
                        entries.repetition_levels.end());
    page_values_ += entries.rows.size();
    const std::size_t size = values_->Add(column, entries.rows);
    if (definitions_.size() >= kMostPageEntries || values_->IsPageFull()) {
      EndPage();
    }
    return size;
  }

  std::int64_t size() const {
    return stored_bytes_ + static_cast<std::int64_t>(values_->PendingBytes());
  }

  std::int64_t HeldBytes() const {
    const std::size_t levels = definitions_.capacity() + repetitions_.capacity();
    return stored_bytes_ +
           static_cast<std::int64_t>(values_->HeldBytes() + levels * sizeof(std::uint16_t));
  }

  EncodedChunk Finish() {
    if (!definitions_.empty()) {
      EndPage();
    }
    EncodedChunk chunk{.has_dictionary = dictionary_pages_ > 0};
    const std::size_t plain_pages = pages_.size() - dictionary_pages_;
    thrift::ColumnMetaData& metadata = chunk.metadata;
    metadata.encodings = {thrift::Encoding::RLE};
    if (chunk.has_dictionary) {
      pages_.insert(pages_.begin(), DictionaryPage());
      metadata.encodings.push_back(thrift::Encoding::PLAIN_DICTIONARY);
      CountPages(metadata, thrift::PageType::DICTIONARY_PAGE, thrift::Encoding::PLAIN_DICTIONARY,
                 1);
      CountPages(metadata, thrift::PageType::DATA_PAGE, thrift::Encoding::PLAIN_DICTIONARY,
                 dictionary_pages_);
    }
    if (plain_pages > 0) {
      metadata.encodings.push_back(thrift::Encoding::PLAIN);
      CountPages(metadata, thrift::PageType::DATA_PAGE, thrift::Encoding::PLAIN, plain_pages);
    }
    metadata.type = leaf_.storage;
    metadata.path_in_schema.assign(leaf_.path.begin(), leaf_.path.end());
    metadata.codec = group_.layout_.compression;
    metadata.num_values = entries_;
    metadata.total_compressed_size = stored_bytes_;
    metadata.total_uncompressed_size = plain_bytes_;
    metadata.__set_statistics(Statistics());
    if (has_index_) {
      index_.boundary_order = thrift::BoundaryOrder::UNORDERED;
      index_.__isset.null_counts = true;
      AppendThrift(chunk.column_index, index_);
    }
    chunk.pages = std::move(pages_);
    return chunk;
  }

 private:
  static void CountPages(thrift::ColumnMetaData& metadata, thrift::PageType::type type,
                         thrift::Encoding::type encoding, std::size_t count) {
    thrift::PageEncodingStats& pages = metadata.encoding_stats.emplace_back();
    pages.page_type = type;
    pages.encoding = encoding;
    pages.count = static_cast<std::int32_t>(count);
    metadata.__isset.encoding_stats = true;
  }

  void EndPage() {
    const std::size_t entries = definitions_.size();
    std::string& body = group_.body_;
    body.clear();
    AppendLevels(body, repetitions_, leaf_.repetition_level);
    AppendLevels(body, definitions_, leaf_.definition_level);
    const PageValues values = values_->EndPage(body);
    thrift::PageHeader header;
    header.type = thrift::PageType::DATA_PAGE;
    header.__isset.data_page_header = true;
    thrift::DataPageHeader& data = header.data_page_header;
    data.num_values = PageSize(entries);
    data.encoding =
        values.uses_dictionary ? thrift::Encoding::PLAIN_DICTIONARY : thrift::Encoding::PLAIN;
    data.definition_level_encoding = data.repetition_level_encoding = thrift::Encoding::RLE;
    pages_.push_back(Compress(header));
    pages_.back().first_row = std::exchange(first_row_, group_.rows_);
    dictionary_pages_ += values.uses_dictionary ? 1 : 0;
    entries_ += data.num_values;
    AddToIndex(entries, values.bounds);
  }

  void AddToIndex(std::size_t entries, const std::optional<StoredBounds>& bounds) {
    const std::size_t values = std::exchange(page_values_, 0);
    has_index_ = has_index_ && (values == 0 || bounds);
    index_.null_pages.push_back(values == 0);
    index_.null_counts.push_back(static_cast<std::int64_t>(entries - values));
    index_.min_values.push_back(bounds ? bounds->min : "");
    index_.max_values.push_back(bounds ? bounds->max : "");
  }

  EncodedPage DictionaryPage() {
    group_.body_.clear();
    thrift::PageHeader header;
    header.type = thrift::PageType::DICTIONARY_PAGE;
    header.__isset.dictionary_page_header = true;
    header.dictionary_page_header.num_values = PageSize(values_->AppendDictionary(group_.body_));
    header.dictionary_page_header.encoding = thrift::Encoding::PLAIN_DICTIONARY;
    return Compress(header);
  }

  // The page whose body is the group's scratch space.
  EncodedPage Compress(thrift::PageHeader& header) {
    const std::string_view body = group_.body_;
    header.uncompressed_page_size = PageSize(body.size());
    const std::optional<BlockCodec> codec = group_.layout_.codec;
    const std::string_view stored = codec ? CompressBlock(*codec, body, group_.compressed_) : body;
    header.compressed_page_size = PageSize(stored.size());
    header.__set_crc(static_cast<std::int32_t>(Crc32(stored)));
    std::string start;
    AppendThrift(start, header);
    EncodedPage page{.header_size = start.size()};
    page.bytes.reserve(start.size() + stored.size());
    page.bytes.append(start).append(stored);
    stored_bytes_ += std::ssize(page.bytes);
    plain_bytes_ += std::ssize(start) + std::ssize(body);
    return page;
  }

  thrift::Statistics Statistics() const {
    thrift::Statistics statistics;
    statistics.__set_null_count(
        std::accumulate(index_.null_counts.begin(), index_.null_counts.end(), std::int64_t{0}));
    if (const std::optional<StoredBounds> bounds = values_->ChunkBounds()) {
      statistics.__set_min_value(bounds->min);
      statistics.__set_max_value(bounds->max);
      // Old readers know only the other pair, and would compare its bytes as signed.
      if (leaf_.storage != thrift::Type::BYTE_ARRAY &&
          leaf_.storage != thrift::Type::FIXED_LEN_BYTE_ARRAY) {
        statistics.__set_min(bounds->min);
        statistics.__set_max(bounds->max);
      }
    }
    return statistics;
  }

  RowGroupEncoder& group_;
  const LeafLayout& leaf_;
  const std::unique_ptr<ValueEncoder> values_;

  // Of the current page.
  std::vector<std::uint16_t> definitions_;
  std::vector<std::uint16_t> repetitions_;
  std::size_t page_values_ = 0;
  std::int64_t first_row_ = 0;

  std::vector<EncodedPage> pages_;
  std::size_t dictionary_pages_ = 0;  // Those that use it.
  std::int64_t entries_ = 0;
  std::int64_t stored_bytes_ = 0;
  std::int64_t plain_bytes_ = 0;
  thrift::ColumnIndex index_;
  bool has_index_ = true;
};

RowGroupEncoder::RowGroupEncoder(const FileLayout& layout) : layout_(layout) {}
RowGroupEncoder::~RowGroupEncoder() = default;

std::int64_t RowGroupEncoder::Add(const Batch& batch) {
  while (chunks_.size() < layout_.leaves.size()) {
    chunks_.push_back(std::make_unique<ChunkEncoder>(*this, layout_.leaves[chunks_.size()]));
  }
  rows_ += static_cast<std::int64_t>(batch.rows);
  size_ = held_ = 0;
  std::size_t added = 0;
  auto next = chunks_.begin();
  Shred(layout_, batch, [&](const ColumnView& leaf, const Entries& entries) {
    ChunkEncoder& chunk = **next++;
    added += chunk.Add(leaf, entries);
    size_ += chunk.size();
    held_ += chunk.HeldBytes();
  });
  return static_cast<std::int64_t>(added);
}

bool RowGroupEncoder::full() const {
  return rows_ >= kMostGroupRows || size_ >= layout_.row_group_size ||
         held_ >= layout_.memory_budget;
}

EncodedRowGroup RowGroupEncoder::Finish() {
  EncodedRowGroup group{.rows = rows_};
  group.chunks.reserve(chunks_.size());
  for (std::unique_ptr<ChunkEncoder>& chunk : chunks_) {
    group.chunks.push_back(std::exchange(chunk, nullptr)->Finish());
  }
  chunks_.clear();
  group.old_times = old_times_;
  rows_ = size_ = held_ = 0;
  return group;
}

}  // namespace skep::parquet
