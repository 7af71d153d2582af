#include "format/text/snappy_frames.h"

#include <bit>

#include <absl/crc/crc32c.h>

#include "format/checksum.h"
#include "format/file_cursor.h"
#include "format/stream_codec.h"
#include "format/writable_reader.h"
#include "fs/trees.h"

namespace skep::text {
namespace {

// A chunk is its kind, three bytes of size and its body. Data starts with a checksum.
class SnappyFrames final : public BlockStream {
 public:
  explicit SnappyFrames(InputFile& file) : BlockStream(file), in_(file, kWindow) {}

 private:
  static constexpr std::int64_t kWindow = 256 << 10;
  static constexpr std::uint32_t kCompressed = 0;
  static constexpr std::uint32_t kStored = 1;
  static constexpr std::uint32_t kFirstSkippable = 0x80;

  std::optional<std::string_view> NextBlock() override {
    if (in_.offset() == 0 && in_.Peek(kSnappyFramesMagic.size()) != kSnappyFramesMagic) {
      throw Damage("it does not have Snappy's framing");
    }
    if (in_.left() == 0) {
      return std::nullopt;
    }
    const std::uint32_t head = WordAt(in_.Take(kWordSize), 0);
    const std::uint32_t kind = head & 0xFF;
    WritableReader body(in_.Take(head >> 8));
    if (kind >= kFirstSkippable) {
      return "";
    }
    if (kind != kCompressed && kind != kStored) {
      throw Damage("a chunk is of an unknown kind");
    }
    const std::uint32_t wanted = WordAt(body.Take(kWordSize), 0);
    const std::string_view plain =
        kind == kStored ? body.rest() : DecompressStream(StreamCodec::kSnappy, body.rest(), plain_);
    if (std::rotr(static_cast<std::uint32_t>(absl::ComputeCrc32c(plain)), 15) + 0xA282EAD8U !=
        wanted) {
      throw Damage("a chunk does not match its checksum");
    }
    return plain;
  }

  FileCursor in_;
  std::string plain_;
};

}  // namespace

bool HasSnappyFrames(InputFile& file) {
  return ReadStart(file, kSnappyFramesMagic.size()) == kSnappyFramesMagic;
}

std::unique_ptr<ByteStream> OpenSnappyFrames(InputFile& file) {
  return std::make_unique<SnappyFrames>(file);
}

}  // namespace skep::text
