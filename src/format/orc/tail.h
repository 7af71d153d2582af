// What the end of an ORC file says about the rest.
#pragma once

#include <cstdint>
#include <new>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "format/orc/checksums.h"
#include "fs/file_system.h"
#include "skep/error.h"

namespace skep::orc_format {

Error DamagedFile(const std::string& path, const std::exception& cause);

// Runs `read`, and blames the file for whatever the library throws. Our own errors pass unchanged.
template <class Read>
decltype(auto) BlameFile(const std::string& path, Read&& read) {
  try {
    return read();
  } catch (const Error&) {
    throw;
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& cause) {
    throw DamagedFile(path, cause);
  }
}

// Its indexes come first, then its data, then its footer.
struct Stripe {
  std::size_t index = 0;  // Among all the file's stripes.
  std::int64_t offset = 0;
  std::int64_t data_offset = 0;
  std::int64_t footer_offset = 0;
  std::int64_t end = 0;
  std::int64_t first_row = 0;
  std::int64_t rows = 0;
};

// The stripes lie in order inside the file, and add up to its rows. The types form a tree.
struct Tail {
  const proto::Footer& footer() const { return message.footer(); }
  // Otherwise the root is the file's one column.
  bool HasStructRoot() const { return footer().types(0).kind() == orc::STRUCT; }
  std::span<const Stripe> StripesFrom(std::int64_t first_offset, std::int64_t end_offset) const;
  // Of the whole file. Empty if it gives none for the column.
  proto::ColumnStatistics Statistics(std::uint64_t column) const;
  // Nullopt if neither the file nor the user's word on unmarked files settles it.
  std::optional<bool> IsProleptic(std::optional<bool> if_unmarked) const;

  proto::FileTail message;
  Compression compression;
  std::vector<Stripe> stripes;  // Without the empty ones.
  std::int64_t rows = 0;
  std::int64_t group_rows = 0;  // In a row group. 0 if there are no indexes.

  std::uint64_t writer = orc::ORC_JAVA_WRITER;
  std::uint64_t writer_version = orc::WriterVersion_ORIGINAL;
  bool written_by_skep = false;
  std::optional<bool> proleptic;  // If the file records its calendar.
  std::optional<FileChecksums> checksums;
};

Tail ReadTail(InputFile& file);

}  // namespace skep::orc_format
