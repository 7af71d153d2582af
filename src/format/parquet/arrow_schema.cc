#include "format/parquet/arrow_schema.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <string>
#include <utility>

#include "types/value_text.h"

namespace skep::parquet {
namespace {

// Walks the FlatBuffers tables of Arrow's Message.fbs and Schema.fbs, with every read checked.
class ArrowSchemaReader {
 public:
  explicit ArrowSchemaReader(std::string bytes) : bytes_(std::move(bytes)) {}

  std::vector<std::string_view> ReadUnits() {
    // The message follows its length, and since Arrow 0.15 a marker before that.
    const std::int64_t message = Follow(Read<std::int32_t>(0) == -1 ? 8 : 4);
    const std::int64_t schema = Follow(Find(message, kMessageHeader));
    ReadFields(Follow(Find(schema, kSchemaFields)), /*depth=*/0);
    if (is_damaged_ || std::ranges::all_of(units_, &std::string_view::empty)) {
      return {};
    }
    return units_;
  }

 private:
  static constexpr int kMessageHeader = 2;
  static constexpr int kSchemaFields = 1;
  static constexpr int kFieldTypeTag = 2;
  static constexpr int kFieldType = 3;
  static constexpr int kFieldChildren = 5;
  static constexpr int kDurationUnit = 0;
  static constexpr std::uint8_t kDurationTag = 18;
  static constexpr int kDeepest = 200;
  static constexpr std::int64_t kAbsent = -1;

  template <class T>
  T Read(std::int64_t at) {
    T value{};
    if (at < 0 || at + std::int64_t{sizeof(T)} > std::ssize(bytes_)) {
      is_damaged_ = true;
    } else {
      std::memcpy(&value, bytes_.data() + at, sizeof(T));
    }
    return value;
  }

  std::int64_t Follow(std::int64_t at) { return at + Read<std::uint32_t>(at); }

  std::int64_t Find(std::int64_t table, std::int64_t member) {
    const std::int64_t offsets = table - Read<std::int32_t>(table);
    const std::int64_t slot = 4 + 2 * member;
    const std::int64_t offset =
        slot < Read<std::uint16_t>(offsets) ? Read<std::uint16_t>(offsets + slot) : 0;
    return offset == 0 ? kAbsent : table + offset;
  }

  void ReadFields(std::int64_t list, int depth) {
    const std::int64_t count = Read<std::uint32_t>(list);
    for (std::int64_t i = 1; i <= count && !is_damaged_; ++i) {
      // Fields that share their children could otherwise take exponential time.
      is_damaged_ = depth > kDeepest || ++fields_ > bytes_.size();
      const std::int64_t field = Follow(list + 4 * i);
      const std::int64_t children = Find(field, kFieldChildren);
      if (children != kAbsent && Read<std::uint32_t>(Follow(children)) > 0) {
        ReadFields(Follow(children), depth + 1);
      } else {
        units_.push_back(UnitOf(field));
      }
    }
  }

  std::string_view UnitOf(std::int64_t field) {
    constexpr auto kUnits =
        std::to_array<std::string_view>({"seconds", "milliseconds", "microseconds", "nanoseconds"});
    if (Read<std::uint8_t>(Find(field, kFieldTypeTag)) != kDurationTag) {
      return {};
    }
    const std::int64_t at = Find(Follow(Find(field, kFieldType)), kDurationUnit);
    const std::size_t unit = at == kAbsent ? 1 : Read<std::uint16_t>(at);
    return unit < kUnits.size() ? kUnits[unit] : std::string_view();
  }

  const std::string bytes_;
  std::vector<std::string_view> units_;
  std::size_t fields_ = 0;
  bool is_damaged_ = false;
};

}  // namespace

std::vector<std::string_view> DurationUnits(std::string_view base64) {
  return ArrowSchemaReader(DecodeBase64(base64).value_or("")).ReadUnits();
}

}  // namespace skep::parquet
