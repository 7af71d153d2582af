#include "format/text/byte_stream.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "format/damaged_bytes.h"
#include "format/text/decompressor.h"
#include "format/text/lzop.h"
#include "format/text/snappy_frames.h"
#include "skep/error.h"

namespace skep::text {
namespace {

class UncompressedStream final : public ByteStream {
 public:
  explicit UncompressedStream(InputFile& file) : file_(file) {}

  std::size_t Read(std::span<char> out) override {
    out = out.first(std::min<std::int64_t>(file_.size() - offset_, std::ssize(out)));
    file_.ReadAt(offset_, out);
    offset_ += std::ssize(out);
    return out.size();
  }

 private:
  InputFile& file_;
  std::int64_t offset_ = 0;
};

class DecodedStream final : public BlockStream {
 public:
  DecodedStream(InputFile& file, std::unique_ptr<ByteStream> source, const Charset& charset)
      : BlockStream(file), source_(std::move(source)), decoder_(charset, "\xFF") {}

 private:
  std::optional<std::string_view> NextBlock() override {
    constexpr std::size_t kStep = 64 << 10;
    if (ended_) {
      return std::nullopt;
    }
    const std::size_t kept = encoded_.size();
    encoded_.resize(kept + kStep);
    const std::size_t fetched = source_->Read(std::span(encoded_).subspan(kept));
    encoded_.resize(kept + fetched);
    ended_ = fetched < kStep;
    std::string_view rest = encoded_;
    decoded_.clear();
    decoder_.Append(rest, ended_, decoded_);
    encoded_.erase(0, encoded_.size() - rest.size());
    return decoded_;
  }

  std::unique_ptr<ByteStream> source_;
  CharsetDecoder decoder_;
  std::string encoded_;
  std::string decoded_;
  bool ended_ = false;
};

std::unique_ptr<ByteStream> OpenBytes(InputFile& file, Codec codec) {
  if (codec == Codec::kNone) {
    return std::make_unique<UncompressedStream>(file);
  }
  if (codec == Codec::kLzop) {
    return OpenLzop(file);
  }
  if (codec == Codec::kSnappyFrames || (codec == Codec::kSnappy && HasSnappyFrames(file))) {
    return OpenSnappyFrames(file);
  }
  return Decompressor::Make(codec, file);
}

}  // namespace

std::size_t BlockStream::Read(std::span<char> out) try {
  std::size_t size = 0;
  while (size < out.size()) {
    if (ready_.empty()) {
      const std::optional<std::string_view> block = NextBlock();
      if (!block) {
        break;
      }
      ready_ = *block;
    }
    const std::size_t copied = ready_.copy(out.data() + size, out.size() - size);
    ready_.remove_prefix(copied);
    size += copied;
  }
  return size;
} catch (const Damage& damage) {
  ThrowUndecodable(file_, damage.what());
}

void ThrowUndecodable(const InputFile& file, std::string_view reason) {
  throw Error(ErrorCode::kCorruptFile, fmt::format("cannot decompress {}: {}", file.path(), reason),
              "Restore the file, or rename it if its extension is not that of its compression.");
}

std::unique_ptr<ByteStream> OpenContent(InputFile& file, Codec codec, const Charset& charset) {
  std::unique_ptr<ByteStream> stream = OpenBytes(file, codec);
  if (charset.IsUtf8()) {
    return stream;
  }
  return std::make_unique<DecodedStream>(file, std::move(stream), charset);
}

}  // namespace skep::text
