// The checksums in Parquet files.
//
// The format gives each page a CRC, which leaves out the page's header and the footer. Skep covers
// those with a seal of its own, just before the footer, where no other reader looks:
//
//   for each page   its size with its header, and the CRC of the header
//   then            the CRC of the page indexes, which lie between the pages and the seal
//                   the number of pages
//                   the CRC of the seal so far and of the footer
//                   the size of the footer
//                   "SKEPCRC1"
//
// Key-value metadata would not do, because tools copy it into files with other bytes.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "fs/file_system.h"

namespace skep::parquet {

// Follows a file as it is written.
class SealWriter {
 public:
  // The page begins with its header.
  void AddPage(std::string_view page, std::size_t header_size);
  // Takes all that follows the pages, to the end of the file, and puts the seal into it.
  void Seal(std::string& ending) const;

 private:
  std::string pages_;
};

struct Seal {
  struct Page {
    std::int64_t offset = 0;
    std::uint32_t header_checksum = 0;
  };

  std::vector<Page> pages;  // In order.
  std::int64_t indexes_offset = 0;
  std::int64_t indexes_end = 0;
  std::uint32_t indexes_checksum = 0;
};

// Returns that many of the file's last bytes, which stay valid until the next call.
using ReadLast = std::function<std::string_view(std::int64_t count)>;

// Checks the footer against the seal. Nullopt if the file has none, or if a tool has put another
// footer after it.
std::optional<Seal> ReadSeal(const InputFile& file, std::int64_t footer_size,
                             const ReadLast& read_last);

// Checks pages as they are read: each header against the seal, if there is one, and each body
// against the CRC in its header, if it has one. The read that completes a damaged part throws.
//
// A page must be read from the start of its header, then its body in order, before any other page.
// Used by one thread at a time, and both arguments must outlive it.
class CheckedPages final : public InputFile {
 public:
  CheckedPages(InputFile& file, const std::optional<Seal>& seal) : file_(file), seal_(seal) {}

  const std::string& path() const override { return file_.path(); }
  std::int64_t size() const override { return file_.size(); }
  void ReadAt(std::int64_t offset, std::span<char> buffer) override;

  // Checks all that lies before the seal, which the file must have.
  void ReadAll();

 private:
  void StartPage(std::int64_t offset, std::string_view first_bytes);
  void CheckHeader(std::int64_t offset, std::string_view header) const;

  InputFile& file_;
  const std::optional<Seal>& seal_;

  // Of the current page.
  std::int64_t start_ = 0;
  std::int64_t next_ = 0;  // The first byte of its body that is still unread.
  std::int64_t end_ = 0;
  std::uint32_t wanted_ = 0;  // 0 if it has no CRC.
  std::uint32_t so_far_ = 0;
};

}  // namespace skep::parquet
