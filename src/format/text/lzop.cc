#include "format/text/lzop.h"

#include <zlib.h>

#include "format/block_codec.h"
#include "format/checksum.h"
#include "format/file_cursor.h"
#include "format/writable_reader.h"

namespace skep::text {
namespace {

// The flags of a header.
constexpr std::uint32_t kAdlerOfPlain = 0x1;
constexpr std::uint32_t kAdlerOfStored = 0x2;
constexpr std::uint32_t kExtraField = 0x40;
constexpr std::uint32_t kCrcOfPlain = 0x100;
constexpr std::uint32_t kCrcOfStored = 0x200;
constexpr std::uint32_t kManyParts = 0x400;
constexpr std::uint32_t kFiltered = 0x800;
constexpr std::uint32_t kCrcOfHeader = 0x1000;

std::uint32_t Adler32(std::string_view bytes) {
  return adler32_z(1, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

struct LzopSizes {
  std::int64_t plain = 0;
  std::int64_t stored = 0;
  std::optional<std::uint32_t> adler;  // Both are of the plain bytes.
  std::optional<std::uint32_t> crc;
};

// Follows the framing. A file may be several members, one after another.
class LzopFraming {
 public:
  LzopFraming(InputFile& file, const LzopBlock& from, std::int64_t window)
      : in_(file, window), flags_(from.flags) {
    in_.Skip(from.offset);
  }

  FileCursor& in() { return in_; }
  const std::optional<std::uint32_t>& flags() const { return flags_; }

  // Leaves the cursor at the block's bytes. Nullopt at the end of the file.
  std::optional<LzopSizes> Next() {
    constexpr std::int64_t kLargestLzopBlock = 64 << 20;  // As in lzop.
    LzopSizes sizes;
    while (sizes.plain == 0) {
      if (!flags_ && in_.left() == 0) {
        return std::nullopt;
      }
      flags_ = flags_ ? *flags_ : TakeHeader();
      sizes.plain = TakeWord();
      flags_ = sizes.plain == 0 ? std::nullopt : flags_;
    }
    sizes.stored = TakeWord();
    if (sizes.plain > kLargestLzopBlock || sizes.stored > sizes.plain ||
        sizes.stored * static_cast<std::int64_t>(kBestBlockRatio) < sizes.plain) {
      throw Damage("a block's size is wrong");
    }
    sizes.adler = TakeWordIf(kAdlerOfPlain);
    sizes.crc = TakeWordIf(kCrcOfPlain);
    if (sizes.stored < sizes.plain) {
      TakeWordIf(kAdlerOfStored);
      TakeWordIf(kCrcOfStored);
    }
    return sizes;
  }

 private:
  std::uint32_t TakeWord() { return WritableReader(in_.Take(4)).Unsigned(4); }

  std::optional<std::uint32_t> TakeWordIf(std::uint32_t flag) {
    return (flags_.value_or(0) & flag) != 0 ? std::optional(TakeWord()) : std::nullopt;
  }

  std::uint32_t TakeHeader() {
    constexpr std::int64_t kLongestHeader = 300;
    constexpr std::uint64_t kVersionWithLevel = 0x0940;
    if (in_.Peek(kLzopMagic.size()) != kLzopMagic) {
      throw Damage("it does not have lzop's header");
    }
    in_.Skip(kLzopMagic.size());
    const std::string_view start = in_.Peek(kLongestHeader);
    WritableReader header(start);
    const bool is_recent = header.Unsigned(2) >= kVersionWithLevel;
    header.Take(is_recent ? 4 : 2);  // Other versions.
    const std::uint64_t method = header.Unsigned(1);
    header.Take(is_recent ? 1 : 0);
    const auto flags = static_cast<std::uint32_t>(header.Unsigned(4));
    if (method < 1 || method > 3 || (flags & (kFiltered | kManyParts)) != 0) {
      throw Damage("it has a filter, several parts, or a method other than LZO1X");
    }
    header.Take(is_recent ? 12 : 8);                             // The mode and time.
    header.Take(static_cast<std::int64_t>(header.Unsigned(1)));  // The name.
    const std::string_view checked = start.substr(0, start.size() - header.rest().size());
    if (header.Unsigned(4) != ((flags & kCrcOfHeader) != 0 ? Crc32(checked) : Adler32(checked))) {
      throw Damage("its header does not match its checksum");
    }
    in_.Skip(std::ssize(checked) + 4);
    if ((flags & kExtraField) != 0) {
      in_.Skip(std::int64_t{TakeWord()} + 4);
    }
    return flags;
  }

  FileCursor in_;
  std::optional<std::uint32_t> flags_;
};

class LzopStream final : public BlockStream {
 public:
  LzopStream(InputFile& file, const LzopBlock& from)
      : BlockStream(file), framing_(file, from, /*window=*/256 << 10) {}

 private:
  std::optional<std::string_view> NextBlock() override {
    const std::optional<LzopSizes> sizes = framing_.Next();
    if (!sizes) {
      return std::nullopt;
    }
    std::string_view block = framing_.in().Take(sizes->stored);
    if (sizes->stored < sizes->plain) {
      plain_.resize(sizes->plain);
      if (DecompressBlock(BlockCodec::kLzo, block, plain_) != plain_.size()) {
        throw Damage("damaged data");
      }
      block = plain_;
    }
    if ((sizes->adler && sizes->adler != Adler32(block)) ||
        (sizes->crc && sizes->crc != Crc32(block))) {
      throw Damage("a block does not match its checksum");
    }
    return block;
  }

  LzopFraming framing_;
  std::string plain_;
};

}  // namespace

std::vector<LzopBlock> ListLzopBlocks(InputFile& file) try {
  LzopFraming framing(file, {}, /*window=*/32);
  std::vector<LzopBlock> blocks(1);
  while (const std::optional<LzopSizes> sizes = framing.Next()) {
    framing.in().Skip(sizes->stored);
    blocks.push_back(
        {framing.in().offset(), blocks.back().plain_offset + sizes->plain, framing.flags()});
  }
  return blocks;
} catch (const Damage& damage) {
  ThrowUndecodable(file, damage.what());
}

std::unique_ptr<ByteStream> OpenLzop(InputFile& file, const LzopBlock& from) {
  return std::make_unique<LzopStream>(file, from);
}

}  // namespace skep::text
