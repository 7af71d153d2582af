// Compresses a stream as ORC does: in blocks, each behind a header of three bytes.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "format/orc/options.h"

namespace skep::orc_format {

// Used by one thread at a time.
class BlockCompressor {
 public:
  explicit BlockCompressor(const WriteChoices& choices) : choices_(choices) {}

  // Returns where each block begins in what it appended, and then where that ends. Without a codec
  // there are no blocks, and the list is empty.
  std::vector<std::size_t> Append(std::string& out, std::string_view bytes);

 private:
  const WriteChoices& choices_;
  std::string scratch_;
};

}  // namespace skep::orc_format
