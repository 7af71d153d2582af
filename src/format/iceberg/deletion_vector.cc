#include "format/iceberg/deletion_vector.h"

#include <bit>
#include <cstring>

#include <fmt/format.h>

#include "format/checksum.h"
#include "skep/error.h"

namespace skep::iceberg {
namespace {

constexpr std::string_view kVectorMagic = "\xD1\xD3\x39\x64";

// Follows Roaring's portable format.
class RoaringReader {
 public:
  RoaringReader(const std::string& path, std::int64_t count) : path_(path), count_(count) {}

  std::vector<std::int64_t> Read(std::string_view bytes) && {
    bytes_ = bytes;
    for (auto bitmaps = Take<std::uint64_t>(); bitmaps > 0; --bitmaps) {
      ReadBitmap(std::int64_t{Take<std::uint32_t>()} << 32);
    }
    Require(bytes_.empty() && std::ssize(positions_) == count_);
    return std::move(positions_);
  }

  void Require(bool is_sound) const {
    if (!is_sound) {
      throw Error(ErrorCode::kCorruptFile,
                  fmt::format("a deletion vector in {} is damaged", path_));
    }
  }

 private:
  static constexpr std::uint32_t kWithoutRuns = 12346;
  static constexpr std::uint32_t kWithRuns = 12347;
  static constexpr std::uint32_t kLongestArray = 4096;
  static constexpr int kContainerSize = 1 << 16;

  std::string_view TakeBytes(std::size_t size) {
    Require(size <= bytes_.size());
    return std::exchange(bytes_, bytes_.substr(size)).substr(0, size);
  }

  template <class T>
  T Take() {
    T value;
    std::memcpy(&value, TakeBytes(sizeof value).data(), sizeof value);
    return value;
  }

  void Add(std::int64_t position) {
    Require(std::ssize(positions_) < count_ &&
            position > (positions_.empty() ? -1 : positions_.back()));
    positions_.push_back(position);
  }

  void ReadBitmap(std::int64_t high) {
    const auto cookie = Take<std::uint32_t>();
    const bool has_runs = (cookie & 0xFFFF) == kWithRuns;
    Require(has_runs || cookie == kWithoutRuns);
    const std::size_t containers = has_runs ? (cookie >> 16) + 1 : Take<std::uint32_t>();
    const std::string_view run_flags = TakeBytes(has_runs ? (containers + 7) / 8 : 0);
    const std::string_view headers = TakeBytes(containers * kWordSize);
    TakeBytes(!has_runs || containers >= 4 ? containers * kWordSize : 0);  // Their offsets.
    for (std::size_t i = 0; i < containers; ++i) {
      const std::uint32_t header = WordAt(headers, i);
      const std::int64_t first = high | std::int64_t{header & 0xFFFF} << 16;
      if (has_runs && ((run_flags[i / 8] >> (i % 8)) & 1) != 0) {
        ReadRuns(first);
      } else if (const std::uint32_t size = (header >> 16) + 1; size > kLongestArray) {
        ReadBits(first);
      } else {
        for (std::uint32_t j = 0; j < size; ++j) {
          Add(first + Take<std::uint16_t>());
        }
      }
    }
  }

  void ReadRuns(std::int64_t first) {
    for (auto runs = Take<std::uint16_t>(); runs > 0; --runs) {
      const std::int64_t start = first + Take<std::uint16_t>();
      for (std::int64_t position = start, last = start + Take<std::uint16_t>(); position <= last;
           ++position) {
        Add(position);
      }
    }
  }

  void ReadBits(std::int64_t first) {
    for (int offset = 0; offset < kContainerSize; offset += 64) {
      for (auto word = Take<std::uint64_t>(); word != 0; word &= word - 1) {
        Add(first + offset + std::countr_zero(word));
      }
    }
  }

  const std::string& path_;
  const std::int64_t count_;
  std::string_view bytes_;
  std::vector<std::int64_t> positions_;
};

}  // namespace

std::vector<std::int64_t> ReadDeletionVector(InputFile& file, ByteRange blob, std::int64_t count) {
  RoaringReader reader(file.path(), count);
  reader.Require(blob.offset >= 0 && blob.length >= std::int64_t{3 * kWordSize} &&
                 blob.length <= file.size() - blob.offset);
  std::string bytes(blob.length, '\0');
  file.ReadAt(blob.offset, bytes);
  // Between its size and its checksum, which are big-endian.
  const std::string_view body =
      std::string_view(bytes).substr(kWordSize, bytes.size() - 2 * kWordSize);
  const std::uint32_t checksum = WordAt(std::string_view(bytes).substr(kWordSize + body.size()), 0);
  reader.Require(body.starts_with(kVectorMagic) && __builtin_bswap32(checksum) == Crc32(body));
  return std::move(reader).Read(body.substr(kVectorMagic.size()));
}

}  // namespace skep::iceberg
