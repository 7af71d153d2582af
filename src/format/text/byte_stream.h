// A file's content from its start, with its compression and its encoding undone.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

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

// Content that comes in blocks, each of which is decoded whole.
class BlockStream : public ByteStream {
 public:
  std::size_t Read(std::span<char> out) final;

 protected:
  explicit BlockStream(InputFile& file) : file_(file) {}

  // Nullopt at the end. The result is valid until the next call. Throws Damage.
  virtual std::optional<std::string_view> NextBlock() = 0;

 private:
  InputFile& file_;
  std::string_view ready_;
};

[[noreturn]] void ThrowUndecodable(const InputFile& file, std::string_view reason);

// `file` must outlive the result. Bytes that are not valid in `charset` stay invalid in UTF-8.
std::unique_ptr<ByteStream> OpenContent(InputFile& file, Codec codec, const Charset& charset = {});

}  // namespace skep::text
