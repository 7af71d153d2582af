// Lays stripes end to end in a file, and writes the tail that describes them all.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <vector>

#include "format/orc/stripe_encoder.h"
#include "fs/file_system.h"

namespace skep::orc_format {

// Used by one thread at a time. The file's own errors pass through unchanged.
class FileAssembler {
 public:
  FileAssembler(std::unique_ptr<OutputFile> file, FileLayout& layout);

  void Append(const EncodedStripe& stripe);
  // Returns the file's size.
  std::int64_t Close(const Properties& user_metadata);

 private:
  void CompleteFooter(const Properties& user_metadata);

  std::unique_ptr<OutputFile> file_;
  FileLayout& layout_;
  proto::Footer footer_;
  proto::StripeStatistics stripe_statistics_;
  std::vector<proto::ColumnStatistics> file_statistics_;
  std::uint64_t rows_ = 0;
};

// Guesses how large a file will be, from how well its finished stripes have shrunk.
class SizeEstimate {
 public:
  // All three are safe to call from any thread.
  void AddRows(std::int64_t plain_size) { pending_ += plain_size; }
  void AddStripe(const EncodedStripe& stripe);
  std::int64_t Get() const;

 private:
  std::atomic<std::int64_t> pending_ = 0;
  std::atomic<std::int64_t> finished_ = 0;
  std::atomic<std::int64_t> written_ = 0;
};

}  // namespace skep::orc_format
