// A window of UTF-8 that moves through a file, whatever its compression and encoding.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "format/text/byte_stream.h"
#include "import/source.h"

namespace skep::importing {

// Where a value was read.
struct Place {
  std::string_view path;
  std::int64_t line = 0;

  std::string ToString() const;
};

class InputText {
 public:
  // Reads the first megabyte. The options name the encoding, or else a byte order mark does, or
  // else it is UTF-8.
  InputText(const Context& context, const FileInfo& file);

  // Valid until ReadMore.
  std::string_view unread() const { return std::string_view(buffer_).substr(start_); }
  // Whether nothing follows `unread`.
  bool at_end() const { return at_end_; }
  // False at the end, or if `unread` is as long as a record may be.
  bool ReadMore();

  // Of the start of `unread`.
  Place place() const { return {file_->path(), line_}; }
  // Throws if those bytes are not valid in the file's encoding.
  void Consume(std::size_t size);
  // Leaves the bytes unchecked.
  void SkipLines(std::int64_t count);

  const Charset& charset() const { return charset_; }
  // Whether a table would find the file's compression, which it does by its name.
  bool is_named_for_codec() const { return is_named_for_codec_; }

 private:
  void Fetch(std::size_t wanted);
  [[noreturn]] void RefuseBytes(std::string_view text) const;

  const Context& context_;
  const std::unique_ptr<InputFile> file_;
  Charset charset_;
  bool is_named_for_codec_ = true;
  std::unique_ptr<text::ByteStream> stream_;
  std::string buffer_;
  std::size_t start_ = 0;
  std::int64_t line_ = 1;
  bool at_end_ = false;
};

// LF, CR and CRLF each count once.
std::int64_t CountLineEnds(std::string_view text);
// With its line end. All of `text` if there is none.
std::size_t FirstLineSize(std::string_view text);

}  // namespace skep::importing
