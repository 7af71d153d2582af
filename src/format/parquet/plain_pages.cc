#include "format/parquet/plain_pages.h"

#include <algorithm>

#include "format/block_codec.h"
#include "format/checksum.h"
#include "format/parquet/thrift_reader.h"
#include "format/parquet/thrift_writer.h"
#include "format/stream_codec.h"
#include "format/writable_reader.h"
#include "skep/error.h"

namespace duckdb_brotli {
// DuckDB exports its copy of Brotli, but installs no header for it. 1 means success.
int BrotliDecoderDecompress(std::size_t stored_size, const std::uint8_t* stored, std::size_t* size,
                            std::uint8_t* out);
}  // namespace duckdb_brotli

namespace skep::parquet {
namespace {

using PageCodec = thrift::CompressionCodec;

// The room that each chunk has, which is more than any file.
constexpr std::int64_t kChunkSpace = std::int64_t{1} << 46;
// What the reader of a page's header asks for, however little it needs.
constexpr std::int64_t kHeaderReadSize = 256;

std::string_view DecompressRaw(BlockCodec codec, std::string_view stored, std::size_t size,
                               std::string& scratch) {
  scratch.resize(std::max(scratch.size(), std::min(size, stored.size() * kBestBlockRatio)));
  const std::optional<std::size_t> given = DecompressBlock(codec, stored, scratch);
  if (!given) {
    throw Damage("a page cannot be decompressed");
  }
  return {scratch.data(), *given};
}

std::string_view DecompressBrotli(std::string_view stored, std::size_t size, std::string& scratch) {
  if (size > kLargestBlock) {
    throw Damage("a page is larger than 1 GB");
  }
  scratch.resize(size);
  if (duckdb_brotli::BrotliDecoderDecompress(
          stored.size(), reinterpret_cast<const std::uint8_t*>(stored.data()), &size,
          reinterpret_cast<std::uint8_t*>(scratch.data())) != 1) {
    throw Damage("a page cannot be decompressed");
  }
  return {scratch.data(), size};
}

// Java's writers frame LZ4 and LZO as Hadoop does, and some others did not.
std::string_view DecompressFramed(bool is_lzo, std::string_view stored, std::size_t size,
                                  std::string& scratch) {
  try {
    const std::string_view plain = DecompressStream(
        is_lzo ? StreamCodec::kHadoopLzo : StreamCodec::kHadoopLz4, stored, scratch);
    if (plain.size() == size) {
      return plain;
    }
  } catch (const Damage&) {  // NOLINT(bugprone-empty-catch): the other form is tried.
  }
  return DecompressRaw(is_lzo ? BlockCodec::kLzo : BlockCodec::kLz4, stored, size, scratch);
}

std::string_view DecompressPage(PageCodec::type codec, std::string_view stored, std::size_t size,
                                std::string& scratch, const std::string& path) {
  switch (size == 0 ? PageCodec::UNCOMPRESSED : codec) {
    case PageCodec::UNCOMPRESSED:
      return stored.substr(0, size);
    case PageCodec::SNAPPY:
      return DecompressStream(StreamCodec::kSnappy, stored, scratch);
    case PageCodec::GZIP:
      return DecompressStream(StreamCodec::kGzip, stored, scratch);
    case PageCodec::ZSTD:
      return DecompressStream(StreamCodec::kZstd, stored, scratch);
    case PageCodec::BROTLI:
      return DecompressBrotli(stored, size, scratch);
    case PageCodec::LZ4_RAW:
      return DecompressRaw(BlockCodec::kLz4, stored, size, scratch);
    case PageCodec::LZ4:
    case PageCodec::LZO:
      return DecompressFramed(codec == PageCodec::LZO, stored, size, scratch);
    default:
      ThrowCorrupt(path, "it has an unknown codec");
  }
}

std::size_t WidthOfValues(const thrift::SchemaElement& element) {
  switch (element.type) {
    case thrift::Type::INT32:
    case thrift::Type::FLOAT:
      return 4;
    case thrift::Type::INT64:
    case thrift::Type::DOUBLE:
      return 8;
    case thrift::Type::FIXED_LEN_BYTE_ARRAY:
      return std::max(element.type_length, 0);
    default:
      return 0;
  }
}

// The first bytes of all the values come first, then their second bytes, and so on.
void AppendUnsplit(std::string& out, std::string_view streams, std::size_t width) {
  if (width == 0 || streams.size() % width != 0) {
    throw Damage("a page of BYTE_STREAM_SPLIT does not hold whole values");
  }
  const std::size_t count = streams.size() / width;
  const std::size_t start = out.size();
  out.resize(start + streams.size());
  for (std::size_t byte = 0; byte < width && count > 0; ++byte) {
    for (std::size_t value = 0; value < count; ++value) {
      out[start + value * width + byte] = streams[byte * count + value];
    }
  }
}

// In a page of the first version, each kind of level comes with its size.
std::string_view AfterLevels(std::string_view body, const Shape& leaf) {
  WritableReader in(body);
  for (const bool has_levels : {leaf.repetition_level > 0, leaf.definition_level > 0}) {
    if (has_levels) {
      in.Take(WordAt(in.Take(kWordSize), 0));
    }
  }
  return in.rest();
}

}  // namespace

bool NeedsPlainPages(const thrift::ColumnChunk& chunk) {
  const thrift::ColumnMetaData& about = chunk.meta_data;
  return about.codec == PageCodec::LZO || about.codec == PageCodec::LZ4 ||
         (about.type != thrift::Type::FLOAT && about.type != thrift::Type::DOUBLE &&
          std::ranges::count(about.encodings, thrift::Encoding::BYTE_STREAM_SPLIT) > 0);
}

void PlainPages::Add(thrift::ColumnChunk& chunk, const Shape& leaf) {
  thrift::ColumnMetaData& about = chunk.meta_data;
  chunks_.push_back({&leaf, about.codec, StartOf(chunk)});
  about.codec = PageCodec::UNCOMPRESSED;
  about.data_page_offset = std::ssize(chunks_) * kChunkSpace;
  about.__isset.dictionary_page_offset = false;
  about.__isset.index_page_offset = false;
}

void PlainPages::ReadAt(std::int64_t offset, std::span<char> buffer) try {
  if (offset < kChunkSpace || offset / kChunkSpace > std::ssize(chunks_)) {
    const std::int64_t left = file_.size() - offset;
    if (left > 0 && left < std::ssize(buffer) && std::ssize(buffer) <= kHeaderReadSize) {
      std::ranges::fill(buffer, '\0');
      buffer = buffer.first(left);
    }
    return file_.ReadAt(offset, buffer);
  }
  Chunk& chunk = chunks_[offset / kChunkSpace - 1];
  const std::int64_t position = offset % kChunkSpace;
  while (!buffer.empty() && position >= chunk.page_start + std::ssize(chunk.page)) {
    ReadPage(chunk);
  }
  Check(position >= chunk.page_start, "pages are read in order");
  const std::size_t copied =
      chunk.page.copy(buffer.data(), buffer.size(), position - chunk.page_start);
  std::ranges::fill(buffer.subspan(copied), '\0');
} catch (const Damage& damage) {
  ThrowCorrupt(path(), damage.what());
}

void PlainPages::ReadPage(Chunk& chunk) {
  constexpr std::int64_t kLongestHeader = 16 << 20;
  const std::int64_t size_of_file = file_.size();
  const std::int64_t most = std::min(kLongestHeader, size_of_file - chunk.next);
  thrift::PageHeader header;
  std::optional<std::size_t> header_size;
  for (stored_.clear(); !header_size; header_size = ParseThrift(stored_, header)) {
    const std::int64_t known = std::ssize(stored_);
    if (known >= most) {
      throw Damage("the header of a page is damaged");
    }
    stored_.resize(std::min(most, std::max<std::int64_t>(256, known * 16)));
    file_.ReadAt(chunk.next, stored_);
  }
  chunk.next += static_cast<std::int64_t>(*header_size);
  thrift::DataPageHeaderV2& second = header.data_page_header_v2;
  const bool is_second = header.type == thrift::PageType::DATA_PAGE_V2;
  const std::int64_t levels = is_second ? std::int64_t{second.repetition_levels_byte_length} +
                                              second.definition_levels_byte_length
                                        : 0;
  if (levels < 0 || std::min(header.compressed_page_size, header.uncompressed_page_size) < levels ||
      header.compressed_page_size > size_of_file - chunk.next) {
    throw Damage("the sizes of a page are wrong");
  }
  stored_.resize(header.compressed_page_size);
  file_.ReadAt(chunk.next, stored_);
  chunk.next += header.compressed_page_size;

  const std::size_t size = header.uncompressed_page_size - levels;
  const bool is_stored = is_second && second.__isset.is_compressed && !second.is_compressed;
  const std::string_view body =
      DecompressPage(is_stored ? PageCodec::UNCOMPRESSED : chunk.codec,
                     std::string_view(stored_).substr(levels), size, scratch_, path());
  if (body.size() != size) {
    throw Damage("a page is not the size that its header says");
  }
  thrift::Encoding::type& encoding = is_second ? second.encoding : header.data_page_header.encoding;
  const bool is_split = (is_second || header.type == thrift::PageType::DATA_PAGE) &&
                        encoding == thrift::Encoding::BYTE_STREAM_SPLIT;
  encoding = is_split ? thrift::Encoding::PLAIN : encoding;
  header.compressed_page_size = header.uncompressed_page_size;
  header.__isset.crc = false;

  chunk.page_start += std::ssize(chunk.page);
  chunk.page.clear();
  AppendThrift(chunk.page, header);
  chunk.page.append(stored_, 0, levels);
  const std::string_view streams = !is_split   ? ""
                                   : is_second ? body
                                               : AfterLevels(body, *chunk.leaf);
  chunk.page += body.substr(0, body.size() - streams.size());
  if (is_split) {
    AppendUnsplit(chunk.page, streams, WidthOfValues(*chunk.leaf->element));
  }
}

}  // namespace skep::parquet
