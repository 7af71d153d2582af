// The records of a file that frames them itself, such as a SequenceFile, for a text SerDe to parse.
#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "format/text/line_blocks.h"

namespace skep::text {

class RecordSource {
 public:
  virtual ~RecordSource() = default;

  // Nullopt at the end. The bytes are valid until the next call.
  virtual std::optional<std::string_view> Next() = 0;
};

// A file format whose files hold records.
struct RecordFormat {
  // The file outlives the result. Ranges that tile it give each record once.
  std::unique_ptr<RecordSource> (*open)(InputFile& file, ByteRange range);
  std::vector<ReadStep> (*plan_reads)(const InputFile& file, ByteRange range);
  bool is_splittable = true;
};

// `dialect` must outlive the result.
std::unique_ptr<BlockSource> BlocksOfRecords(std::unique_ptr<RecordSource> records,
                                             const Dialect& dialect, bool starts_file);

}  // namespace skep::text
