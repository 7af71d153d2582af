// Opening an ORC file: its checked tail, and the library's reader on top of an InputFile.
#pragma once

#include <cstdint>
#include <memory>
#include <new>
#include <optional>
#include <string>
#include <vector>

#include <orc/OrcFile.hh>

#include "format/orc/checksums.h"
#include "fs/file_system.h"
#include "skep/error.h"
#include "skep/type.h"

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

struct Stripe {
  std::uint64_t index = 0;
  std::int64_t offset = 0;
  std::int64_t first_row = 0;
  std::int64_t rows = 0;
  double share = 0;  // Of the file's bytes.
};

// From a column's statistics, which are not to be relied on.
struct ColumnSize {
  std::int64_t values = 0;
  std::int64_t text_bytes = 0;
};

// What the end of a file says. The stripes lie in order inside the file, and add up to its rows.
struct Tail {
  std::vector<Field> columns;
  std::vector<Stripe> stripes;  // Without the empty ones.
  std::int64_t rows = 0;
  std::vector<ColumnSize> sizes;  // By the file's column ids, as far as it gives them.

  orc::WriterId writer = orc::ORC_JAVA_WRITER;
  orc::WriterVersion writer_version = orc::WriterVersion_ORIGINAL;
  bool written_by_skep = false;
  std::optional<bool> proleptic;  // If the file records its calendar.
  std::optional<FileChecksums> checksums;

  // For the library. It calls every TIMESTAMP column an instant, so that the library, which gets
  // old times wrong and lacks Java's zone names, leaves zones to StripeClock.
  std::string serialized;
};

Tail ReadTail(InputFile& file);

// The library's view of a file, which must outlive it. Used by one thread at a time.
class Input {
 public:
  // With a tail, which must outlive it too, it reads nothing yet.
  explicit Input(InputFile& file, const Tail* tail = nullptr);

  orc::Reader& reader() const { return *reader_; }
  // What to read stripes from, so that their checksums are verified.
  InputFile& file() const { return file_; }

  // False if `options` skip all their rows on the strength of file and stripe statistics alone.
  // Reads nothing of any stripe.
  bool MayHoldRows(const orc::RowReaderOptions& options);

  // The share of the stripe's row groups that `options` would read. Reads only its indexes.
  double ShareToRead(const orc::RowReaderOptions& options, const orc::StripeInformation& stripe);

  // Reads a stripe's footer, and checks what the library would take on trust.
  std::unique_ptr<orc::StripeInformation> OpenStripe(const Stripe& stripe);

 private:
  class Stream;

  // Starts to read, and returns whether the library asked for the bytes from `first` to `end`.
  bool TriesToRead(const orc::RowReaderOptions& options, std::uint64_t first, std::uint64_t end);

  const std::unique_ptr<CheckedBody> checked_;  // Null if the file has no checksums.
  InputFile& file_;
  const std::unique_ptr<orc::ReaderMetrics> metrics_ = std::make_unique<orc::ReaderMetrics>();
  Stream* stream_ = nullptr;  // Owned by the reader.
  std::unique_ptr<orc::Reader> reader_;
};

// Empty for a codec that only the library knows. Asked for these, it reads every stripe's footer.
proto::StripeStatistics ReadStripeStatistics(const Input& input);

}  // namespace skep::orc_format
