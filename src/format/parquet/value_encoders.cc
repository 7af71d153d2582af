#include "format/parquet/value_encoders.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>
#include <tuple>
#include <utility>
#include <vector>

#include "format/parquet/file_layout.h"
#include "format/parquet/hybrid_runs.h"
#include "format/parquet/int96.h"
#include "types/text_dictionary.h"

namespace skep::parquet {
namespace {

using RowList = std::span<const std::uint32_t>;

constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15U;

template <class T>
std::string_view BytesOf(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

// The least and greatest of some values.
template <class T>
struct Extremes {
  T min{};
  T max{};
  bool is_empty = true;
  bool is_unordered = false;

  template <class Other>
  void Add(const Other& low, const Other& high) {
    if (is_empty || low < min) {
      min = low;
    }
    if (is_empty || high > max) {
      max = high;
    }
    is_empty = false;
  }

  void Add(const Extremes& other) {
    is_unordered = is_unordered || other.is_unordered;
    if (!other.is_empty) {
      Add(other.min, other.max);
    }
  }
};

// What numbers and strings have in common. Until the dictionary is given up, a page's values wait
// as its indexes.
class DictionaryOrPlain : public ValueEncoder {
 public:
  explicit DictionaryOrPlain(const ChunkLimits& limits) : limits_(limits) {}

  bool IsPageFull() const final {
    return is_plain_ ? plain_.size() >= limits_.page_bytes
                     : IsDictionaryFull() ||
                           indexes_.size() * sizeof(std::uint32_t) >= limits_.page_bytes;
  }

  PageValues EndPage(std::string& out) final {
    PageValues page{.bounds = TakePageBounds()};
    if (!is_plain_) {
      const int width = std::max<int>(1, std::bit_width(std::max<std::size_t>(Entries(), 1) - 1));
      index_bytes_ += indexes_.size() * width / 8;
      page.uses_dictionary = indexes_.empty() || DictionaryBytes() + index_bytes_ < plain_bytes_;
      if (page.uses_dictionary) {
        out += static_cast<char>(width);
        AppendHybridRuns(out, indexes_, width);
        used_entries_ = Entries();
      } else {
        AppendEntries(out, indexes_);
      }
      indexes_.clear();
      if (!page.uses_dictionary || IsDictionaryFull()) {
        GiveUpDictionary();
      }
    }
    out += plain_;
    plain_.clear();
    return page;
  }

  std::size_t AppendDictionary(std::string& out) const final {
    is_plain_ ? void(out += final_dictionary_) : AppendUsedEntries(out);
    return used_entries_;
  }

  std::size_t PendingBytes() const final {
    return plain_.size() + indexes_.size() + final_dictionary_.size() + DictionaryBytes();
  }

  std::size_t HeldBytes() const final {
    return plain_.capacity() + indexes_.capacity() * sizeof(std::uint32_t) +
           final_dictionary_.size() + DictionaryMemory();
  }

 protected:
  virtual std::size_t Entries() const = 0;
  virtual std::size_t DictionaryBytes() const = 0;  // As stored.
  virtual std::size_t DictionaryMemory() const = 0;
  // In the plain encoding.
  virtual void AppendEntries(std::string& out, RowList indexes) const = 0;
  virtual void FreeDictionary() = 0;
  virtual std::optional<StoredBounds> TakePageBounds() = 0;

  // Adds `count` places, and returns the first.
  std::uint32_t* AddIndexes(std::size_t count) {
    indexes_.resize(indexes_.size() + count);
    return indexes_.data() + indexes_.size() - count;
  }

  bool is_plain_ = false;
  std::string plain_;
  std::size_t plain_bytes_ = 0;  // Of the whole chunk, if it had no dictionary.

 private:
  bool IsDictionaryFull() const {
    return DictionaryBytes() >= limits_.dictionary_bytes ||
           DictionaryMemory() >= limits_.dictionary_memory;
  }

  void AppendUsedEntries(std::string& out) const {
    std::vector<std::uint32_t> all(used_entries_);
    std::iota(all.begin(), all.end(), 0);
    AppendEntries(out, all);
  }

  void GiveUpDictionary() {
    AppendUsedEntries(final_dictionary_);
    FreeDictionary();
    indexes_.shrink_to_fit();
    is_plain_ = true;
  }

  const ChunkLimits limits_;
  std::vector<std::uint32_t> indexes_;
  std::size_t index_bytes_ = 0;
  std::size_t used_entries_ = 0;
  std::string final_dictionary_;
};

// Each of these forms says how a value that a column holds as `Source` is stored.
template <class From, class To = From>
struct LittleEndian {
  using Source = From;

  static std::size_t size() { return sizeof(To); }
  static void Put(char* out, Source value) {
    const auto stored =
        static_cast<To>(value);  // NOLINT(bugprone-signed-char-misuse): a TINYINT is a number.
    std::memcpy(out, &stored, sizeof stored);
  }
};

struct DateForm : LittleEndian<std::int32_t> {
  void Put(char* out, Source days) const {
    if (days < kFirstDayOf1900) {
      old_times->before_1900 = true;
    }
    LittleEndian::Put(out, days);
  }

  OldTimes* old_times;
};

// The low bytes of a big-endian integer.
template <class From>
struct DecimalForm {
  using Source = From;

  std::size_t size() const { return bytes; }
  // Writes as many bytes as Source has.
  void Put(char* out, Source value) const {
    if constexpr (sizeof value == sizeof(std::uint64_t)) {
      const auto shifted = static_cast<std::uint64_t>(value) << (64 - 8 * bytes);
      const std::uint64_t word = __builtin_bswap64(shifted);
      std::memcpy(out, &word, sizeof word);
    } else {
      const auto shifted = static_cast<__uint128_t>(value) << (128 - 8 * bytes);
      const std::uint64_t words[] = {__builtin_bswap64(static_cast<std::uint64_t>(shifted >> 64)),
                                     __builtin_bswap64(static_cast<std::uint64_t>(shifted))};
      std::memcpy(out, words, sizeof words);
    }
  }

  std::size_t bytes;
};

// Every Hive reads INT96 in the hybrid calendar.
struct TimestampForm {
  using Source = Int128;

  static std::size_t size() { return sizeof(Int96); }
  void Put(char* out, Source timestamp) const {
    constexpr std::int32_t kDaysInGap = 10;
    const auto [seconds, nanos] = SplitNanos(timestamp);
    auto days = static_cast<std::int32_t>(FloorDiv(seconds, kSecondsPerDay));
    const std::int64_t nanos_of_day = (seconds - days * kSecondsPerDay) * kNanosPerSecond + nanos;
    if (days < kFirstDayOf1900) {
      old_times->before_1900 = true;
      old_times->in_calendar_gap |=
          days < kFirstGregorianDay && days >= kFirstGregorianDay - kDaysInGap;
      days = ProlepticToHybrid(days);
    }
    const Int96 stored{nanos_of_day, static_cast<std::int32_t>(days + kJulianDayOf1970)};
    std::memcpy(out, &stored, sizeof stored);
  }

  OldTimes* old_times;
};

struct MicrosForm {
  using Source = Int128;

  static std::size_t size() { return sizeof(std::int64_t); }
  static void Put(char* out, Source timestamp) {
    LittleEndian<std::int64_t>::Put(out, MicrosOf(timestamp));
  }
};

// Tells values apart by their bits.
template <class T>
class NumberDictionary {
 public:
  const std::vector<T>& values() const { return values_; }
  std::size_t HeldBytes() const { return values_.capacity() * sizeof(T) + slots_.size() * 4; }

  std::uint32_t Add(T value) {
    std::size_t slot = SlotOf(value);
    for (; slots_[slot] != kFree; slot = (slot + 1) & (slots_.size() - 1)) {
      if (BytesOf(values_[slots_[slot]]) == BytesOf(value)) {
        return slots_[slot];
      }
    }
    const auto id = static_cast<std::uint32_t>(values_.size());
    slots_[slot] = id;
    values_.push_back(value);
    if (values_.size() * 4 > slots_.size()) {
      Grow();
    }
    return id;
  }

 private:
  static constexpr std::uint32_t kFree = UINT32_MAX;

  std::size_t SlotOf(T value) const {
    std::array<std::uint64_t, 2> words{};
    std::memcpy(words.data(), &value, sizeof value);
    const auto product = static_cast<__uint128_t>(words[0] + words[1]) * kGoldenRatio;
    return (static_cast<std::uint64_t>(product ^ (product >> 64)) * kGoldenRatio) >> shift_;
  }

  void Grow() {
    shift_ -= 2;
    slots_.assign(slots_.size() * 4, kFree);
    for (std::uint32_t id = 0; id < values_.size(); ++id) {
      std::size_t slot = SlotOf(values_[id]);
      while (slots_[slot] != kFree) {
        slot = (slot + 1) & (slots_.size() - 1);
      }
      slots_[slot] = id;
    }
  }

  std::vector<T> values_;
  std::vector<std::uint32_t> slots_ = std::vector<std::uint32_t>(64, kFree);
  int shift_ = 64 - 6;
};

template <class Form>
class NumberValues final : public DictionaryOrPlain {
 public:
  NumberValues(const ChunkLimits& limits, Form form) : DictionaryOrPlain(limits), form_(form) {}

  std::size_t Add(const ColumnView& column, RowList rows) override {
    std::array<Source, 512> gathered;
    for (RowList rest = rows; !rest.empty();) {
      const std::span values(gathered.data(), std::min(gathered.size(), rest.size()));
      for (std::size_t i = 0; i < values.size(); ++i) {
        values[i] = column.Get<Source>(rest[i]);
      }
      rest = rest.subspan(values.size());
      Observe(values);
      if (is_plain_) {
        AppendPlain(plain_, values.size(), [&](std::size_t i) { return values[i]; });
      } else {
        std::ranges::transform(values, AddIndexes(values.size()),
                               [&](Source value) { return dictionary_.Add(value); });
      }
    }
    plain_bytes_ += rows.size() * form_.size();
    return rows.size() * form_.size();
  }

  std::optional<StoredBounds> ChunkBounds() const override { return Store(chunk_); }

 private:
  using Source = Form::Source;

  void Observe(std::span<const Source> values) {
    Source low = values[0];
    Source high = values[0];
    bool has_nan = false;
    for (const Source value : values) {
      low = std::min(low, value);
      high = std::max(high, value);
      if constexpr (std::is_floating_point_v<Source>) {
        has_nan |= std::isnan(value);
      }
    }
    page_.Add(low, high);
    // Readers disagree on where NaN belongs, and the format gives INT96 no order.
    page_.is_unordered |= has_nan || std::is_same_v<Form, TimestampForm>;
  }

  template <class ValueAt>
  void AppendPlain(std::string& out, std::size_t count, const ValueAt& value_at) const {
    const Form form = form_;  // A copy, which writing bytes cannot change.
    const std::size_t start = out.size();
    out.resize(start + count * form.size() + sizeof(Source));
    char* const first = out.data() + start;
    for (std::size_t i = 0; i < count; ++i) {
      form.Put(first + i * form.size(), value_at(i));
    }
    out.resize(start + count * form.size());
  }

  std::optional<StoredBounds> Store(Extremes<Source> extremes) const {
    if (extremes.is_empty || extremes.is_unordered) {
      return std::nullopt;
    }
    if constexpr (std::is_floating_point_v<Source>) {
      // The format asks that the bounds take in both zeros.
      extremes.min = extremes.min == 0 ? -Source{0} : extremes.min;
      extremes.max = extremes.max == 0 ? Source{0} : extremes.max;
    }
    StoredBounds bounds;
    AppendPlain(bounds.min, 1, [&](std::size_t) { return extremes.min; });
    AppendPlain(bounds.max, 1, [&](std::size_t) { return extremes.max; });
    return bounds;
  }

  std::size_t Entries() const override { return dictionary_.values().size(); }
  std::size_t DictionaryBytes() const override { return Entries() * form_.size(); }
  std::size_t DictionaryMemory() const override { return dictionary_.HeldBytes(); }
  void FreeDictionary() override { dictionary_ = {}; }

  void AppendEntries(std::string& out, RowList indexes) const override {
    AppendPlain(out, indexes.size(),
                [&](std::size_t i) { return dictionary_.values()[indexes[i]]; });
  }

  std::optional<StoredBounds> TakePageBounds() override {
    chunk_.Add(page_);
    return Store(std::exchange(page_, {}));
  }

  const Form form_;
  NumberDictionary<Source> dictionary_;
  Extremes<Source> page_;
  Extremes<Source> chunk_;
};

// The bounds of one batch's strings. Most are told apart by their first bytes.
class TextRange {
 public:
  void Add(std::string_view text) {
    const std::uint64_t prefix = SortPrefix(text);
    if (prefix <= min_prefix_ && (is_empty_ || prefix < min_prefix_ || text < min_)) {
      min_ = text;
      min_prefix_ = prefix;
    }
    if (prefix >= max_prefix_ && (prefix > max_prefix_ || text > max_)) {
      max_ = text;
      max_prefix_ = prefix;
    }
    is_empty_ = false;
  }

  void AddTo(Extremes<std::string>& extremes) const {
    constexpr std::size_t kLongestBound = 4096;  // As in Apache's writers.
    if (std::max(min_.size(), max_.size()) > kLongestBound) {
      extremes.is_unordered = true;
    } else if (!is_empty_) {
      extremes.Add(min_, max_);
    }
  }

 private:
  std::string_view min_;
  std::string_view max_;
  std::uint64_t min_prefix_ = UINT64_MAX;
  std::uint64_t max_prefix_ = 0;
  bool is_empty_ = true;
};

// Values of a fixed size have no length in front.
template <std::size_t kLengthSize>
class TextValues final : public DictionaryOrPlain {
 public:
  using DictionaryOrPlain::DictionaryOrPlain;

  std::size_t Add(const ColumnView& column, RowList rows) override {
    std::size_t size = 0;
    for (const std::uint32_t row : rows) {
      size += kLengthSize + column.Get<std::string_view>(row).size();
    }
    TextRange range;
    if (is_plain_) {
      plain_.resize(plain_.size() + size);
      char* out = plain_.data() + plain_.size() - size;
      for (const std::uint32_t row : rows) {
        const auto text = column.Get<std::string_view>(row);
        range.Add(text);
        out = Put(out, text);
      }
    } else {
      AddToDictionary(column, rows, range);
    }
    range.AddTo(page_);
    plain_bytes_ += size;
    return size;
  }

  std::optional<StoredBounds> ChunkBounds() const override { return Store(chunk_); }

 private:
  static char* Put(char* out, std::string_view text) {
    const auto length = static_cast<std::uint32_t>(text.size());
    std::memcpy(out, &length, kLengthSize);
    CopyText(out + kLengthSize, text);
    return out + kLengthSize + text.size();
  }

  static std::optional<StoredBounds> Store(const Extremes<std::string>& extremes) {
    return extremes.is_empty || extremes.is_unordered
               ? std::nullopt
               : std::optional<StoredBounds>({extremes.min, extremes.max});
  }

  // Within a batch, equal StringRefs are equal strings: short ones, or those of one dictionary.
  void AddToDictionary(const ColumnView& column, RowList rows, TextRange& range) {
    using Words = std::array<std::uint64_t, 2>;
    constexpr int kPlaceBits = 9;
    struct Recent {
      Words words = {UINT64_MAX, 0};
      std::uint32_t id = 0;
    };
    std::array<Recent, 1 << kPlaceBits> recents;
    std::uint32_t* index = AddIndexes(rows.size());
    for (const std::uint32_t row : rows) {
      const auto words = column.Get<Words>(row);
      Recent& recent = recents[((words[0] ^ words[1]) * kGoldenRatio) >> (64 - kPlaceBits)];
      if (((recent.words[0] ^ words[0]) | (recent.words[1] ^ words[1])) != 0) {
        const auto text = column.Get<std::string_view>(row);
        const std::size_t entries = dictionary_.size();
        range.Add(text);
        recent = {words, dictionary_.Add(text)};
        dictionary_bytes_ += recent.id == entries ? kLengthSize + text.size() : 0;
      }
      *index++ = recent.id;
    }
  }

  std::size_t Entries() const override { return dictionary_.size(); }
  std::size_t DictionaryBytes() const override { return dictionary_bytes_; }
  std::size_t DictionaryMemory() const override { return dictionary_.HeldBytes(); }

  void FreeDictionary() override {
    std::ignore = std::exchange(dictionary_, {});  // Assigning would keep a string's memory.
    dictionary_bytes_ = 0;
  }

  void AppendEntries(std::string& out, RowList indexes) const override {
    std::size_t size = 0;
    for (const std::uint32_t index : indexes) {
      size += kLengthSize + dictionary_.Text(index).size();
    }
    out.resize(out.size() + size);
    char* next = out.data() + out.size() - size;
    for (const std::uint32_t index : indexes) {
      next = Put(next, dictionary_.Text(index));
    }
  }

  std::optional<StoredBounds> TakePageBounds() override {
    chunk_.Add(page_);
    return Store(std::exchange(page_, {}));
  }

  TextDictionary dictionary_;
  std::size_t dictionary_bytes_ = 0;
  Extremes<std::string> page_;
  Extremes<std::string> chunk_;
};

// A bit each, with no dictionary.
class BooleanValues final : public ValueEncoder {
 public:
  std::size_t Add(const ColumnView& column, RowList rows) override {
    bits_.resize((count_ + rows.size() + 7) / 8);
    for (const std::uint32_t row : rows) {
      const int bit = column.Get<std::uint8_t>(row) != 0 ? 1 : 0;
      bits_[count_ / 8] = static_cast<char>(bits_[count_ / 8] | bit << (count_ % 8));
      ++count_;
      trues_ += bit;
    }
    return rows.size();
  }

  bool IsPageFull() const override { return false; }

  PageValues EndPage(std::string& out) override {
    out += bits_;
    bits_.clear();
    Extremes<bool> page;
    if (count_ > 0) {
      page.Add(trues_ == count_, trues_ > 0);
    }
    count_ = trues_ = 0;
    chunk_.Add(page);
    return {.bounds = Store(page)};
  }

  std::optional<StoredBounds> ChunkBounds() const override { return Store(chunk_); }
  std::size_t PendingBytes() const override { return bits_.size(); }
  std::size_t HeldBytes() const override { return bits_.capacity(); }

 private:
  static std::optional<StoredBounds> Store(const Extremes<bool>& extremes) {
    return extremes.is_empty ? std::nullopt
                             : std::optional<StoredBounds>({std::string(BytesOf(extremes.min)),
                                                            std::string(BytesOf(extremes.max))});
  }

  std::string bits_;
  std::size_t count_ = 0;
  std::size_t trues_ = 0;
  Extremes<bool> chunk_;
};

}  // namespace

std::unique_ptr<ValueEncoder> MakeValueEncoder(const LeafLayout& leaf, const ChunkLimits& limits,
                                               OldTimes& old_times) {
  const auto numbers = [&]<class Form>(Form form) -> std::unique_ptr<ValueEncoder> {
    return std::make_unique<NumberValues<Form>>(limits, form);
  };
  const Type& type = leaf.type;
  switch (type.kind()) {
    case TypeKind::kBoolean:
      return std::make_unique<BooleanValues>();
    case TypeKind::kTinyInt:
      return numbers(LittleEndian<std::int8_t, std::int32_t>());
    case TypeKind::kSmallInt:
      return numbers(LittleEndian<std::int16_t, std::int32_t>());
    case TypeKind::kInt:
      return numbers(LittleEndian<std::int32_t>());
    case TypeKind::kBigInt:
      return numbers(LittleEndian<std::int64_t>());
    case TypeKind::kFloat:
      return numbers(LittleEndian<float>());
    case TypeKind::kDouble:
      return numbers(LittleEndian<double>());
    case TypeKind::kDate:
      return numbers(DateForm{{}, &old_times});
    case TypeKind::kTimestamp:
    case TypeKind::kTimestampLocalTz:
      return leaf.storage == thrift::Type::INT96 ? numbers(TimestampForm{&old_times})
                                                 : numbers(MicrosForm());
    case TypeKind::kDecimal: {
      if (leaf.storage != thrift::Type::FIXED_LEN_BYTE_ARRAY) {
        return leaf.storage == thrift::Type::INT32
                   ? numbers(LittleEndian<std::int64_t, std::int32_t>())
                   : numbers(LittleEndian<std::int64_t>());
      }
      const std::size_t bytes = DecimalSize(type.precision());
      return type.physical() == Physical::kInt64 ? numbers(DecimalForm<std::int64_t>{bytes})
                                                 : numbers(DecimalForm<Int128>{bytes});
    }
    default:
      if (leaf.storage == thrift::Type::FIXED_LEN_BYTE_ARRAY) {
        return std::make_unique<TextValues<0>>(limits);
      }
      return std::make_unique<TextValues<sizeof(std::uint32_t)>>(limits);
  }
}

}  // namespace skep::parquet
