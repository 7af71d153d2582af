#include "format/text/decompressor.h"

#include <bzlib.h>
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <new>

#include <lz4frame.h>

#include "format/text/hadoop_blocks.h"
#include "format/text/signatures.h"

namespace skep::text {
namespace {

constexpr std::int64_t kReadSize = 256 << 10;

class ZlibDecompressor final : public Decompressor {
 public:
  explicit ZlibDecompressor(InputFile& file) : Decompressor(file) {
    constexpr int kGzipOrZlibHeader = 32;
    if (inflateInit2(&stream_, MAX_WBITS + kGzipOrZlibHeader) != Z_OK) {
      throw std::bad_alloc();
    }
  }
  ~ZlibDecompressor() override { inflateEnd(&stream_); }

 private:
  bool Step(std::span<char>& in, std::span<char>& out) override {
    stream_.next_in = reinterpret_cast<Bytef*>(in.data());
    stream_.avail_in = in.size();
    stream_.next_out = reinterpret_cast<Bytef*>(out.data());
    stream_.avail_out = out.size();
    const int status = inflate(&stream_, Z_NO_FLUSH);
    in = in.last(stream_.avail_in);
    out = out.last(stream_.avail_out);
    if (status == Z_STREAM_END) {
      inflateReset(&stream_);
    } else if (status != Z_OK && status != Z_BUF_ERROR) {
      Fail(stream_.msg != nullptr ? stream_.msg : zError(status));
    }
    return status == Z_STREAM_END;
  }

  z_stream stream_{};
};

class Bzip2Decompressor final : public Decompressor {
 public:
  explicit Bzip2Decompressor(InputFile& file) : Decompressor(file) { Start(); }
  ~Bzip2Decompressor() override { BZ2_bzDecompressEnd(&stream_); }

 private:
  void Start() {
    if (BZ2_bzDecompressInit(&stream_, /*verbosity=*/0, /*small=*/0) != BZ_OK) {
      throw std::bad_alloc();
    }
  }

  bool Step(std::span<char>& in, std::span<char>& out) override {
    stream_.next_in = in.data();
    stream_.avail_in = in.size();
    stream_.next_out = out.data();
    stream_.avail_out = out.size();
    const int status = BZ2_bzDecompress(&stream_);
    in = in.last(stream_.avail_in);
    out = out.last(stream_.avail_out);
    if (status == BZ_STREAM_END) {
      BZ2_bzDecompressEnd(&stream_);
      Start();
    } else if (status != BZ_OK) {
      Fail(status == BZ_DATA_ERROR_MAGIC ? "incorrect header" : "damaged data");
    }
    return status == BZ_STREAM_END;
  }

  bz_stream stream_{};
};

class ZstdDecompressor final : public Decompressor {
 public:
  explicit ZstdDecompressor(InputFile& file) : Decompressor(file), context_(ZSTD_createDCtx()) {
    if (context_ == nullptr) {
      throw std::bad_alloc();
    }
  }
  ~ZstdDecompressor() override { ZSTD_freeDCtx(context_); }

 private:
  bool Step(std::span<char>& in, std::span<char>& out) override {
    ZSTD_inBuffer source{in.data(), in.size(), 0};
    ZSTD_outBuffer target{out.data(), out.size(), 0};
    const std::size_t status = ZSTD_decompressStream(context_, &target, &source);
    if (ZSTD_isError(status) != 0) {
      Fail(ZSTD_getErrorName(status));
    }
    in = in.subspan(source.pos);
    out = out.subspan(target.pos);
    return status == 0;
  }

  ZSTD_DCtx* context_;
};

// What the lz4 program writes, under the same extension as Hadoop's blocks.
class Lz4FrameDecompressor final : public Decompressor {
 public:
  explicit Lz4FrameDecompressor(InputFile& file) : Decompressor(file) {
    if (LZ4F_isError(LZ4F_createDecompressionContext(&context_, LZ4F_VERSION)) != 0) {
      throw std::bad_alloc();
    }
  }
  ~Lz4FrameDecompressor() override { LZ4F_freeDecompressionContext(context_); }

 private:
  bool Step(std::span<char>& in, std::span<char>& out) override {
    std::size_t taken = in.size();
    std::size_t given = out.size();
    const std::size_t status =
        LZ4F_decompress(context_, out.data(), &given, in.data(), &taken, nullptr);
    if (LZ4F_isError(status) != 0) {
      Fail(LZ4F_getErrorName(status));
    }
    in = in.subspan(taken);
    out = out.subspan(given);
    return status == 0;
  }

  LZ4F_dctx* context_ = nullptr;
};

}  // namespace

std::unique_ptr<Decompressor> Decompressor::Make(Codec codec, InputFile& file) {
  switch (codec) {
    case Codec::kBzip2:
      return std::make_unique<Bzip2Decompressor>(file);
    case Codec::kZstd:
      return std::make_unique<ZstdDecompressor>(file);
    case Codec::kLz4:
      if (SignatureOf(file) == Signature::kLz4) {
        return std::make_unique<Lz4FrameDecompressor>(file);
      }
      return MakeHadoopDecompressor(BlockCodec::kLz4, file);
    case Codec::kSnappy:
      return MakeHadoopDecompressor(BlockCodec::kSnappy, file);
    case Codec::kLzo:
      return MakeHadoopDecompressor(BlockCodec::kLzo, file);
    default:
      return std::make_unique<ZlibDecompressor>(file);
  }
}

Decompressor::Decompressor(InputFile& file)
    : file_(file), buffer_(std::min(kReadSize, file.size())) {}

std::size_t Decompressor::Read(std::span<char> out) {
  const std::size_t wanted = out.size();
  while (!out.empty()) {
    if (unread_.empty() && offset_ < file_.size()) {
      unread_ = std::span(buffer_).first(std::min(kReadSize, file_.size() - offset_));
      file_.ReadAt(offset_, unread_);
      offset_ += std::ssize(unread_);
    }
    const bool starved = unread_.empty();
    if (starved && !inside_member_) {
      break;
    }
    const std::size_t room = out.size();
    inside_member_ = !Step(unread_, out);
    if (starved && inside_member_ && out.size() == room) {
      Fail("the file is truncated");
    }
  }
  return wanted - out.size();
}

void Decompressor::Fail(std::string_view reason) const {
  ThrowUndecodable(file_, reason);
}

}  // namespace skep::text
