// Reads a compressed file from its start.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "format/text/byte_stream.h"

namespace skep::text {

// The file may be several members, one after another.
class Decompressor : public ByteStream {
 public:
  // `file` must outlive the result. For the codecs that are not a BlockStream.
  static std::unique_ptr<Decompressor> Make(Codec codec, InputFile& file);

  Decompressor(const Decompressor&) = delete;
  Decompressor& operator=(const Decompressor&) = delete;

  // Throws kCorruptFile if the file is damaged or stops inside a member.
  std::size_t Read(std::span<char> out) final;

 protected:
  explicit Decompressor(InputFile& file);

  // Drops what it uses from the front of both spans. Returns whether a member ended, and is then
  // ready for the next.
  virtual bool Step(std::span<char>& in, std::span<char>& out) = 0;
  [[noreturn]] void Fail(std::string_view reason) const;

 private:
  InputFile& file_;
  std::int64_t offset_ = 0;
  std::vector<char> buffer_;
  std::span<char> unread_;
  bool inside_member_ = false;
};

}  // namespace skep::text
