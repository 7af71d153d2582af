// A file's content from its start, with its compression and its encoding undone.
#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "format/text/codec.h"
#include "fs/file_system.h"
#include "functions/charset.h"

namespace skep::text {

class ByteStream {
 public:
  virtual ~ByteStream() = default;

  // Fills `out` unless the content ends first, and returns the bytes written.
  virtual std::size_t Read(std::span<char> out) = 0;
};

// `file` must outlive the result. Bytes that are not valid in `charset` stay invalid in UTF-8.
std::unique_ptr<ByteStream> OpenContent(InputFile& file, Codec codec, const Charset& charset = {});

}  // namespace skep::text
