#include "format/parquet/checksums.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "format/checksum.h"
#include "format/parquet/footer.h"
#include "format/parquet/thrift_reader.h"
#include "skep/error.h"

namespace skep::parquet {
namespace {

constexpr std::string_view kSealMark = "SKEPCRC1";
constexpr std::int64_t kPageEntrySize = 2 * kWordSize;

// The words that follow the entries of the pages.
enum SealWord { kIndexesChecksum, kPageCount, kSealChecksum, kFooterSize, kSealWords };
constexpr std::int64_t kSealEndSize = kSealWords * kWordSize + kSealMark.size();

Seal ParseSeal(std::string_view words, std::size_t page_count, std::int64_t offset) {
  Seal seal{.indexes_offset = std::ssize(kMagic),
            .indexes_end = offset,
            .indexes_checksum = WordAt(words, 2 * page_count + kIndexesChecksum)};
  seal.pages.reserve(page_count);
  for (std::size_t page = 0; page < page_count; ++page) {
    seal.pages.push_back({seal.indexes_offset, WordAt(words, 2 * page + 1)});
    seal.indexes_offset += WordAt(words, 2 * page);
  }
  return seal;
}

}  // namespace

void SealWriter::AddPage(std::string_view page, std::size_t header_size) {
  AppendWord(pages_, page.size());
  AppendWord(pages_, Crc32(page.substr(0, header_size)));
}

void SealWriter::Seal(std::string& ending) const {
  const std::string_view bytes = ending;
  const std::uint32_t footer_size = WordAt(bytes.substr(bytes.size() - kTrailerSize), 0);
  const std::size_t footer_start = bytes.size() - kTrailerSize - footer_size;
  std::string seal = pages_;
  AppendWord(seal, Crc32(bytes.substr(0, footer_start)));
  AppendWord(seal, pages_.size() / kPageEntrySize);
  AppendWord(seal, Crc32(bytes.substr(footer_start, footer_size), Crc32(seal)));
  AppendWord(seal, footer_size);
  ending.insert(footer_start, seal.append(kSealMark));
}

// The mark, the footer's size and the CRC each vouch for the seal. Damage to one place leaves two
// of them right, so it cannot pass for a file without a seal. Another tool's footer leaves one.
std::optional<Seal> ReadSeal(const InputFile& file, std::int64_t footer_size,
                             const ReadLast& read_last) {
  const std::int64_t without_pages = kSealEndSize + footer_size + kTrailerSize;
  if (without_pages > file.size()) {
    return std::nullopt;
  }
  const std::string end(read_last(without_pages).substr(0, kSealEndSize));
  int witnesses =
      (end.ends_with(kSealMark) ? 1 : 0) + (WordAt(end, kFooterSize) == footer_size ? 1 : 0);
  if (witnesses == 0) {
    return std::nullopt;
  }
  const std::int64_t page_count = WordAt(end, kPageCount);
  const std::int64_t total = page_count * kPageEntrySize + without_pages;
  if (total <= file.size()) {
    const std::string_view bytes = read_last(total);
    const auto words = bytes.substr(0, page_count * kPageEntrySize + kSealChecksum * kWordSize);
    const auto footer = bytes.substr(total - kTrailerSize - footer_size, footer_size);
    if (Crc32(footer, Crc32(words)) == WordAt(end, kSealChecksum) && ++witnesses == 3) {
      return ParseSeal(words, page_count, file.size() - total);
    }
  }
  if (witnesses == 2) {
    ThrowChecksumMismatch(file.path(), "its footer");
  }
  return std::nullopt;
}

void CheckedPages::ReadAt(std::int64_t offset, std::span<char> buffer) {
  if (buffer.empty()) {
    return;
  }
  file_.ReadAt(offset, buffer);
  const std::string_view bytes(buffer.data(), buffer.size());
  if (offset == next_ && next_ < end_) {
    const std::string_view body = bytes.substr(0, end_ - next_);
    next_ += std::ssize(body);
    so_far_ = wanted_ != 0 ? Crc32(body, so_far_) : 0;
    if (next_ == end_ && so_far_ != wanted_) {
      ThrowChecksumMismatch(path(), fmt::format("the page at byte {}", start_));
    }
  } else if (offset <= start_ || offset >= next_) {  // Otherwise it is the rest of a long header.
    StartPage(offset, bytes);
  }
}

void CheckedPages::StartPage(std::int64_t offset, std::string_view first_bytes) {
  // Statistics can make a header long. Arrow gives up at the same size.
  constexpr std::int64_t kLongestHeader = 16 << 20;
  const std::int64_t most = std::min(kLongestHeader, size() - offset);
  std::string_view bytes = first_bytes;
  std::string longer;
  thrift::PageHeader header;
  std::optional<std::size_t> header_size;
  while (!(header_size = ParseThrift(bytes, header))) {
    if (std::ssize(bytes) >= most) {
      ThrowCorrupt(path(), fmt::format("the header of the page at byte {} is damaged", offset));
    }
    longer.resize(std::min(most, std::ssize(bytes) * 16));
    file_.ReadAt(offset, longer);
    bytes = longer;
  }
  CheckHeader(offset, bytes.substr(0, *header_size));
  start_ = offset;
  next_ = offset + static_cast<std::int64_t>(*header_size);
  end_ = next_ + header.compressed_page_size;
  wanted_ = header.__isset.crc ? static_cast<std::uint32_t>(header.crc) : 0;
  so_far_ = 0;
}

void CheckedPages::CheckHeader(std::int64_t offset, std::string_view header) const {
  if (!seal_) {
    return;
  }
  const auto page = std::ranges::lower_bound(seal_->pages, offset, {}, &Seal::Page::offset);
  if (page == seal_->pages.end() || page->offset != offset ||
      page->header_checksum != Crc32(header)) {
    ThrowChecksumMismatch(path(), fmt::format("the header of the page at byte {}", offset));
  }
}

void CheckedPages::ReadAll() {
  constexpr std::int64_t kUsualHeader = 256;
  std::string bytes;
  const auto read = [&](InputFile& file, std::int64_t offset, std::int64_t end) {
    bytes.resize(std::clamp(end, offset, size()) - offset);
    file.ReadAt(offset, bytes);
  };
  read(file_, 0, std::ssize(kMagic));
  if (bytes != kMagic) {
    ThrowCorrupt(path(), "it does not begin with PAR1");
  }
  if (seal_->indexes_offset > seal_->indexes_end) {
    ThrowCorrupt(path(), "some of its bytes are missing");
  }
  for (const Seal::Page& page : seal_->pages) {
    read(*this, page.offset, page.offset + kUsualHeader);
    read(*this, next_, end_);
  }
  read(file_, seal_->indexes_offset, seal_->indexes_end);
  if (Crc32(bytes) != seal_->indexes_checksum) {
    ThrowChecksumMismatch(path(), "its page index");
  }
}

}  // namespace skep::parquet
