#include "format/text/byte_stream.h"

#include <algorithm>
#include <utility>

#include "format/text/decompressor.h"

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

class DecodedStream final : public ByteStream {
 public:
  DecodedStream(std::unique_ptr<ByteStream> source, const Charset& charset)
      : source_(std::move(source)), decoder_(charset, "\xFF") {}

  std::size_t Read(std::span<char> out) override {
    std::size_t size = 0;
    while (size < out.size() && !(ready_.empty() && ended_)) {
      if (ready_.empty()) {
        DecodeMore();
      }
      const std::size_t copied = ready_.copy(out.data() + size, out.size() - size);
      ready_.remove_prefix(copied);
      size += copied;
    }
    return size;
  }

 private:
  void DecodeMore() {
    constexpr std::size_t kStep = 64 << 10;
    const std::size_t kept = encoded_.size();
    encoded_.resize(kept + kStep);
    const std::size_t fetched = source_->Read(std::span(encoded_).subspan(kept));
    encoded_.resize(kept + fetched);
    ended_ = fetched < kStep;
    std::string_view rest = encoded_;
    decoded_.clear();
    decoder_.Append(rest, ended_, decoded_);
    encoded_.erase(0, encoded_.size() - rest.size());
    ready_ = decoded_;
  }

  std::unique_ptr<ByteStream> source_;
  CharsetDecoder decoder_;
  std::string encoded_;
  std::string decoded_;
  std::string_view ready_;  // In `decoded_`.
  bool ended_ = false;
};

}  // namespace

std::unique_ptr<ByteStream> OpenContent(InputFile& file, Codec codec, const Charset& charset) {
  std::unique_ptr<ByteStream> stream;
  if (codec == Codec::kNone) {
    stream = std::make_unique<UncompressedStream>(file);
  } else {
    stream = Decompressor::Make(codec, file);
  }
  if (charset.IsUtf8()) {
    return stream;
  }
  return std::make_unique<DecodedStream>(std::move(stream), charset);
}

}  // namespace skep::text
