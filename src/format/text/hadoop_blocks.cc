#include "format/text/hadoop_blocks.h"

#include <snappy.h>

#include <algorithm>

#include <lz4.h>

#include "skep/error.h"

namespace skep::text {
namespace {

constexpr std::size_t kSizeBytes = 4;
// Hadoop reads a chunk into a buffer of 256 kB, both before and after it is decompressed.
constexpr std::size_t kWrittenBlockSize = 128 << 10;
// A block can be as long as a line.
constexpr std::size_t kLargestHadoopBlock = 128 << 20;
// Neither codec shrinks anything more than this, which bounds what a damaged size can allocate.
constexpr std::size_t kBestRatio = 256;

void AppendSize(std::string& out, std::size_t size) {
  for (int shift = 24; shift >= 0; shift -= 8) {
    out += static_cast<char>(size >> shift);
  }
}

std::string CompressChunk(Codec codec, std::string_view text) {
  std::string chunk;
  if (codec == Codec::kSnappy) {
    snappy::Compress(text.data(), text.size(), &chunk);
    return chunk;
  }
  const auto plain_size = static_cast<int>(text.size());
  chunk.resize(LZ4_compressBound(plain_size));
  const int size =
      LZ4_compress_default(text.data(), chunk.data(), plain_size, static_cast<int>(chunk.size()));
  Check(size > 0, "LZ4's output fits its bound");
  chunk.resize(size);
  return chunk;
}

class HadoopDecompressor final : public Decompressor {
 public:
  HadoopDecompressor(Codec codec, InputFile& file) : Decompressor(file), codec_(codec) {}

 private:
  enum class Part { kBlockSize, kChunkSize, kChunk };

  bool Step(std::span<char>& in, std::span<char>& out) override {
    if (ready_.empty()) {
      const std::size_t taken = std::min(in.size(), wanted_ - gathered_.size());
      gathered_.append(in.data(), taken);
      in = in.subspan(taken);
      if (gathered_.size() < wanted_) {
        return false;
      }
      UseGathered();
      gathered_.clear();
    }
    const std::size_t copied = ready_.copy(out.data(), out.size());
    ready_.remove_prefix(copied);
    out = out.subspan(copied);
    return ready_.empty() && next_ == Part::kBlockSize;
  }

  void UseGathered() {
    if (next_ == Part::kChunkSize) {
      wanted_ = GatheredSize();
      next_ = Part::kChunk;
      return;
    }
    if (next_ == Part::kBlockSize) {
      block_left_ = GatheredSize();
    } else {
      DecompressChunk();
      block_left_ -= ready_.size();
    }
    wanted_ = kSizeBytes;
    next_ = block_left_ == 0 ? Part::kBlockSize : Part::kChunkSize;
  }

  std::size_t GatheredSize() const {
    std::size_t size = 0;
    for (const char byte : gathered_) {
      size = size << 8 | static_cast<unsigned char>(byte);
    }
    if (size > kLargestHadoopBlock || (size == 0 && next_ == Part::kChunkSize)) {
      Fail("it does not have Hadoop's framing");
    }
    return size;
  }

  void DecompressChunk() {
    plain_.resize(std::min(block_left_, gathered_.size() * kBestRatio));
    std::size_t size = 0;
    bool sound = false;
    if (codec_ == Codec::kSnappy) {
      sound = snappy::GetUncompressedLength(gathered_.data(), gathered_.size(), &size) &&
              size <= plain_.size() &&
              snappy::RawUncompress(gathered_.data(), gathered_.size(), plain_.data());
    } else {
      const int result =
          LZ4_decompress_safe(gathered_.data(), plain_.data(), static_cast<int>(gathered_.size()),
                              static_cast<int>(plain_.size()));
      sound = result >= 0;
      size = result;
    }
    if (!sound) {
      Fail("damaged data");
    }
    ready_ = {plain_.data(), size};
  }

  const Codec codec_;
  Part next_ = Part::kBlockSize;
  std::size_t wanted_ = kSizeBytes;
  std::size_t block_left_ = 0;
  std::string gathered_;
  std::string plain_;
  std::string_view ready_;  // In `plain_`.
};

}  // namespace

std::string CompressHadoopBlocks(Codec codec, std::string_view text) {
  std::string out;
  if (text.empty()) {
    AppendSize(out, 0);
  }
  for (std::size_t start = 0; start < text.size(); start += kWrittenBlockSize) {
    const std::string_view block = text.substr(start, kWrittenBlockSize);
    const std::string chunk = CompressChunk(codec, block);
    AppendSize(out, block.size());
    AppendSize(out, chunk.size());
    out += chunk;
  }
  return out;
}

std::unique_ptr<Decompressor> MakeHadoopDecompressor(Codec codec, InputFile& file) {
  return std::make_unique<HadoopDecompressor>(codec, file);
}

}  // namespace skep::text
