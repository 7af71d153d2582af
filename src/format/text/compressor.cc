#include "format/text/compressor.h"

#include <bzlib.h>
#include <zlib.h>
#include <zstd.h>

#include <memory>
#include <new>
#include <utility>

#include "format/text/hadoop_blocks.h"
#include "skep/error.h"
#include "types/binary_forms.h"

namespace skep::text {
namespace {

using namespace std::string_view_literals;

constexpr const char* kFits = "compressed text fits the bound that its library gives";

std::string Deflate(std::string& text, int window_bits, int flush) {
  constexpr int kMemoryLevel = 8;
  constexpr std::size_t kFlushBytes = 16;  // deflateBound allows only for Z_FINISH.
  z_stream stream{};
  if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, window_bits, kMemoryLevel,
                   Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc();
  }
  const std::unique_ptr<z_stream, decltype(&deflateEnd)> cleanup(&stream, deflateEnd);
  std::string bytes(deflateBound(&stream, text.size()) + kFlushBytes, '\0');
  stream.next_in = reinterpret_cast<Bytef*>(text.data());
  stream.avail_in = text.size();
  stream.next_out = reinterpret_cast<Bytef*>(bytes.data());
  stream.avail_out = bytes.size();
  Check(deflate(&stream, flush) >= Z_OK && stream.avail_out > 0, kFits);
  bytes.resize(stream.total_out);
  return bytes;
}

std::string Bzip2(std::string& text) {
  constexpr int kLargestBlocks = 9;
  auto size = static_cast<unsigned>(text.size() + text.size() / 100 + 600);
  std::string bytes(size, '\0');
  const int status = BZ2_bzBuffToBuffCompress(bytes.data(), &size, text.data(), text.size(),
                                              kLargestBlocks, /*verbosity=*/0, /*workFactor=*/0);
  if (status == BZ_MEM_ERROR) {
    throw std::bad_alloc();
  }
  Check(status == BZ_OK, kFits);
  bytes.resize(size);
  return bytes;
}

std::string Zstd(const std::string& text) {
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                     ZSTD_freeCCtx);
  if (!context) {
    throw std::bad_alloc();
  }
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  std::string bytes(ZSTD_compressBound(text.size()), '\0');
  const std::size_t size =
      ZSTD_compress2(context.get(), bytes.data(), bytes.size(), text.data(), text.size());
  Check(ZSTD_isError(size) == 0, kFits);
  bytes.resize(size);
  return bytes;
}

}  // namespace

Piece Compress(Codec codec, std::string text) {
  constexpr int kGzipHeader = 16;
  Piece piece{.plain_size = text.size()};
  switch (codec) {
    case Codec::kNone:
      piece.bytes = std::move(text);
      break;
    case Codec::kGzip:
      piece.bytes = Deflate(text, MAX_WBITS + kGzipHeader, Z_FINISH);
      break;
    case Codec::kDeflate:
      piece.bytes = Deflate(text, -MAX_WBITS, Z_SYNC_FLUSH);
      piece.adler32 = adler32_z(1, reinterpret_cast<const Bytef*>(text.data()), text.size());
      break;
    case Codec::kBzip2:
      piece.bytes = Bzip2(text);
      break;
    case Codec::kZstd:
      piece.bytes = Zstd(text);
      break;
    case Codec::kSnappy:
      piece.bytes = CompressHadoopBlocks(BlockCodec::kSnappy, text);
      break;
    case Codec::kLz4:
      piece.bytes = CompressHadoopBlocks(BlockCodec::kLz4, text);
      break;
    default:
      throw Error(ErrorCode::kInternal, "a codec that is only read was chosen for writing");
  }
  return piece;
}

void PieceWriter::Append(const Piece& piece) {
  if (codec_ == Codec::kDeflate) {
    constexpr std::string_view kZlibHeader = "\x78\x9C";
    if (!started_) {
      file_.Append(kZlibHeader);
    }
    adler32_ = adler32_combine(adler32_, piece.adler32, static_cast<z_off_t>(piece.plain_size));
  }
  started_ = true;
  file_.Append(piece.bytes);
}

void PieceWriter::Finish() {
  if (!started_) {
    Append(Compress(codec_, {}));
  }
  if (codec_ == Codec::kDeflate) {
    constexpr std::string_view kEmptyLastBlock = "\x03\x00"sv;
    std::string trailer(kEmptyLastBlock);
    AppendBigEndian(trailer, adler32_);
    file_.Append(trailer);
  }
}

}  // namespace skep::text
