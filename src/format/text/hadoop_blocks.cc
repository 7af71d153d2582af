#include "format/text/hadoop_blocks.h"

#include <algorithm>

#include "types/binary_forms.h"

namespace skep::text {
namespace {

constexpr std::size_t kSizeBytes = 4;
// Hadoop reads a chunk into a buffer of 256 kB, both before and after it is decompressed.
constexpr std::size_t kWrittenBlockSize = 128 << 10;
// A block can be as long as a line.
constexpr std::size_t kLargestHadoopBlock = 128 << 20;

class HadoopDecompressor final : public Decompressor {
 public:
  HadoopDecompressor(BlockCodec codec, InputFile& file) : Decompressor(file), codec_(codec) {}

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
    plain_.resize(std::min(block_left_, gathered_.size() * kBestBlockRatio));
    const std::optional<std::size_t> size = DecompressBlock(codec_, gathered_, plain_);
    if (!size) {
      Fail("damaged data");
    }
    ready_ = {plain_.data(), *size};
  }

  const BlockCodec codec_;
  Part next_ = Part::kBlockSize;
  std::size_t wanted_ = kSizeBytes;
  std::size_t block_left_ = 0;
  std::string gathered_;
  std::string plain_;
  std::string_view ready_;  // In `plain_`.
};

}  // namespace

std::string CompressHadoopBlocks(BlockCodec codec, std::string_view text) {
  std::string out;
  std::string scratch;
  if (text.empty()) {
    AppendBigEndian(out, 0);
  }
  for (std::size_t start = 0; start < text.size(); start += kWrittenBlockSize) {
    const std::string_view block = text.substr(start, kWrittenBlockSize);
    const std::string_view chunk = CompressBlock(codec, block, scratch);
    AppendBigEndian(out, block.size());
    AppendBigEndian(out, chunk.size());
    out += chunk;
  }
  return out;
}

std::unique_ptr<Decompressor> MakeHadoopDecompressor(BlockCodec codec, InputFile& file) {
  return std::make_unique<HadoopDecompressor>(codec, file);
}

}  // namespace skep::text
