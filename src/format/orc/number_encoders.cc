// Booleans, numbers, dates and timestamps.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "format/orc/column_encoder.h"
#include "format/orc/types.h"
#include "types/decimal.h"

namespace skep::orc_format {
namespace {

template <class Stored, class Wide>
void GatherNumbers(const ColumnView& column, const RowSet& rows, std::vector<Wide>& values) {
  values.resize(rows.count);
  if (column.constant) {
    std::ranges::fill(values, column.Get<Stored>(0));
  } else if (column.selection == nullptr && rows.rows == nullptr) {
    const std::byte* data = column.data + rows.first * sizeof(Stored);
    for (Wide& value : values) {
      Stored stored;
      std::memcpy(&stored, data, sizeof stored);
      data += sizeof stored;
      value = stored;  // NOLINT(bugprone-signed-char-misuse): a TINYINT is a number.
    }
  } else {
    for (std::size_t i = 0; i < rows.count; ++i) {
      values[i] = column.Get<Stored>(rows[i]);  // NOLINT(bugprone-signed-char-misuse)
    }
  }
}

template <class T>
struct NumberSummary {
  T min = std::numeric_limits<T>::max();
  T max = std::numeric_limits<T>::min();
  Int128 sum = 0;
  bool overflowed = false;

  void Add(std::span<const T> values) {
    NumberSummary next = *this;  // A copy can stay in registers.
    for (const T value : values) {
      next.min = std::min(next.min, value);
      next.max = std::max(next.max, value);
      if constexpr (std::is_same_v<T, Int128>) {
        next.overflowed |= __builtin_add_overflow(next.sum, value, &next.sum);
      } else {
        next.sum += value;
      }
    }
    *this = next;
  }
};

class BooleanEncoder final : public ColumnEncoder {
 public:
  using ColumnEncoder::ColumnEncoder;

 private:
  std::size_t AddValues(const ColumnView& column, const RowSet& rows) override {
    for (std::size_t i = 0; i < rows.count; ++i) {
      const int bit = column.Get<std::int8_t>(rows[i]) != 0 ? 1 : 0;
      bits_.Add(bit != 0);
      trues_ += bit;
      if (bloom_) {
        bloom_->AddInteger(bit);
      }
    }
    return rows.count;
  }

  void EndValues(proto::ColumnStatistics& group) override {
    bits_.EndRowGroup();
    group.mutable_booleans()->add_true_count(std::exchange(trues_, 0));
  }

  std::size_t ValueBytes() const override { return bits_.size(); }

  void FinishValues(EncodedColumn& column) override {
    column.streams.emplace_back(orc::StreamKind_DATA, bits_.Finish());
  }

  BitRuns bits_;
  std::uint64_t trues_ = 0;
};

// Dates too. A TINYINT is in runs of bytes.
template <class Stored>
class IntegerEncoder final : public ColumnEncoder {
 public:
  explicit IntegerEncoder(const ColumnSetup& setup)
      : ColumnEncoder(setup),
        calendar_(setup.type.getKind() == orc::DATE ? &setup.clock : nullptr) {}

 private:
  static constexpr bool kBytes = sizeof(Stored) == 1;

  std::size_t AddValues(const ColumnView& column, const RowSet& rows) override {
    if (column.constant && !kBytes && calendar_ == nullptr && !bloom_) {
      const auto value = static_cast<std::int64_t>(column.GetInteger(0));
      summary_.Add({&value, 1});
      summary_.sum += Int128{value} * static_cast<std::int64_t>(rows.count - 1);
      runs_.AddRepeated(value, rows.count);
      return rows.count * sizeof(Stored);
    }
    GatherNumbers<Stored>(column, rows, gathered_);
    for (std::size_t i = 0; calendar_ != nullptr && i < rows.count; ++i) {
      gathered_[i] = calendar_->Day(static_cast<std::int32_t>(gathered_[i]));
    }
    for (std::size_t i = 0; bloom_ && i < rows.count; ++i) {
      bloom_->AddInteger(gathered_[i]);
    }
    summary_.Add(gathered_);
    if constexpr (kBytes) {
      bytes_.bytes.append(gathered_.begin(), gathered_.end());
    } else {
      runs_.Add(gathered_);
    }
    return rows.count * sizeof(Stored);
  }

  void EndValues(proto::ColumnStatistics& group) override {
    kBytes ? bytes_.EndRowGroup() : runs_.EndRowGroup();
    const NumberSummary<std::int64_t> summary = std::exchange(summary_, {});
    auto& part = calendar_ != nullptr ? *group.mutable_dates() : *group.mutable_integers();
    if (has_values()) {
      part.set_minimum(summary.min);
      part.set_maximum(summary.max);
    }
    if (const auto sum = static_cast<std::int64_t>(summary.sum);
        sum == summary.sum && calendar_ == nullptr) {
      part.set_sum(sum);
    }
  }

  std::size_t ValueBytes() const override { return bytes_.bytes.size() + runs_.size(); }

  void FinishValues(EncodedColumn& column) override {
    column.encoding = kBytes ? orc::ColumnEncodingKind_DIRECT : orc::ColumnEncodingKind_DIRECT_V2;
    column.streams.emplace_back(orc::StreamKind_DATA,
                                kBytes ? EncodeByteRuns(bytes_) : runs_.Finish());
  }

  WriterClock* calendar_;
  std::vector<std::int64_t> gathered_;
  NumberSummary<std::int64_t> summary_;
  PlainStream bytes_;
  IntegerRuns runs_{true};
};

template <class Real>
class RealEncoder final : public ColumnEncoder {
 public:
  using ColumnEncoder::ColumnEncoder;

 private:
  std::size_t AddValues(const ColumnView& column, const RowSet& rows) override {
    GatherNumbers<Real>(column, rows, gathered_);
    data_.bytes.append(reinterpret_cast<const char*>(gathered_.data()), rows.count * sizeof(Real));
    // The bounds pass over a NaN, and readers learn of it from the sum.
    for (const double value : gathered_) {
      min_ = value < min_ || std::isnan(min_) ? value : min_;
      max_ = value > max_ || std::isnan(max_) ? value : max_;
      sum_ += value;
    }
    for (std::size_t i = 0; bloom_ && i < rows.count; ++i) {
      bloom_->AddDouble(gathered_[i]);
    }
    return rows.count * sizeof(Real);
  }

  void EndValues(proto::ColumnStatistics& group) override {
    data_.EndRowGroup();
    auto& part = *group.mutable_doubles();
    if (has_values()) {
      part.set_minimum(std::exchange(min_, NAN));
      part.set_maximum(std::exchange(max_, NAN));
    }
    part.set_sum(std::exchange(sum_, 0));
  }

  std::size_t ValueBytes() const override { return data_.bytes.size(); }

  void FinishValues(EncodedColumn& column) override {
    column.streams.emplace_back(orc::StreamKind_DATA, std::move(data_));
  }

  std::vector<Real> gathered_;
  PlainStream data_;
  double min_ = NAN;
  double max_ = NAN;
  double sum_ = 0;
};

// Each value is a varint of any length, and has a scale of its own.
template <class Unscaled, class Unsigned>
class DecimalEncoder final : public ColumnEncoder {
 public:
  explicit DecimalEncoder(const ColumnSetup& setup)
      : ColumnEncoder(setup), scale_(static_cast<int>(setup.type.getScale())) {}

 private:
  static constexpr int kBits = sizeof(Unscaled) * 8;

  std::size_t AddValues(const ColumnView& column, const RowSet& rows) override {
    GatherNumbers<Unscaled>(column, rows, gathered_);
    summary_.Add(gathered_);
    varints_.resize(rows.count * (kBits / 7 + 1));
    char* next = varints_.data();
    for (const Unscaled value : gathered_) {
      auto rest = static_cast<Unsigned>((value << 1) ^ (value >> (kBits - 1)));
      for (; rest >= 0x80; rest >>= 7) {
        *next++ = static_cast<char>(rest | 0x80);
      }
      *next++ = static_cast<char>(rest);
    }
    data_.bytes.append(varints_.data(), next);
    scales_.AddRepeated(scale_, rows.count);
    for (std::size_t i = 0; bloom_ && i < rows.count; ++i) {
      bloom_->AddBytes(Spell(gathered_[i]));
    }
    return rows.count * sizeof(Unscaled);
  }

  std::string Spell(Int128 value) const {
    std::string text;
    AppendTrimmedDecimal(text, value, scale_);
    return text;
  }

  void EndValues(proto::ColumnStatistics& group) override {
    data_.EndRowGroup();
    scales_.EndRowGroup();
    const NumberSummary<Unscaled> summary = std::exchange(summary_, {});
    auto& part = *group.mutable_decimals();
    if (has_values()) {
      part.set_minimum(Spell(summary.min));
      part.set_maximum(Spell(summary.max));
    }
    if (!summary.overflowed && Rescale(summary.sum, scale_, Type::kMaxPrecision, scale_)) {
      part.set_sum(Spell(summary.sum));
    }
  }

  std::size_t ValueBytes() const override { return data_.bytes.size() + scales_.size(); }

  void FinishValues(EncodedColumn& column) override {
    column.encoding = orc::ColumnEncodingKind_DIRECT_V2;
    column.streams.emplace_back(orc::StreamKind_DATA, std::move(data_));
    column.streams.emplace_back(orc::StreamKind_SECONDARY, scales_.Finish());
  }

  int scale_;
  std::vector<Unscaled> gathered_;
  std::string varints_;
  NumberSummary<Unscaled> summary_;
  PlainStream data_;
  IntegerRuns scales_{true};
};

class TimestampEncoder final : public ColumnEncoder {
 public:
  explicit TimestampEncoder(const ColumnSetup& setup) : ColumnEncoder(setup), clock_(setup.clock) {}

 private:
  // Milliseconds since 1970, and the nanoseconds past them.
  using Bound = std::pair<std::int64_t, std::int64_t>;

  // The lowest three bits count the trailing zeros that are left out, less one.
  static std::int64_t StoredNanos(std::int64_t nanos) {
    if (nanos == 0 || nanos % 100 != 0) {
      return nanos << 3;
    }
    int zeros = 1;
    for (nanos /= 100; nanos % 10 == 0; nanos /= 10) {
      ++zeros;
    }
    return nanos << 3 | zeros;
  }

  std::size_t AddValues(const ColumnView& column, const RowSet& rows) override {
    some_seconds_.resize(rows.count);
    some_nanos_.resize(rows.count);
    for (std::size_t i = 0; i < rows.count; ++i) {
      const SplitTimestamp time = SplitNanos(column.Get<Int128>(rows[i]));
      const std::int64_t seconds = clock_.Seconds(time);
      some_seconds_[i] = seconds + (seconds < 0 && HasMillis(time.nanos) ? 1 : 0) - kYear2015;
      some_nanos_[i] = StoredNanos(time.nanos);
      const Bound bound(seconds * 1000 + time.nanos / 1'000'000, time.nanos % 1'000'000);
      const bool first = i == 0 && !has_values();
      min_ = first ? bound : std::min(min_, bound);
      max_ = first ? bound : std::max(max_, bound);
      if (bloom_) {
        bloom_->AddInteger(bound.first);
      }
    }
    seconds_.Add(some_seconds_);
    nanos_.Add(some_nanos_);
    return rows.count * sizeof(std::int64_t);
  }

  void EndValues(proto::ColumnStatistics& group) override {
    seconds_.EndRowGroup();
    nanos_.EndRowGroup();
    auto& part = *group.mutable_timestamps();
    if (has_values()) {
      part.set_minimum_millis(min_.first);
      part.set_maximum_millis(max_.first);
      part.set_minimum_nanos(min_.second + 1);
      part.set_maximum_nanos(max_.second + 1);
    }
  }

  std::size_t ValueBytes() const override { return seconds_.size() + nanos_.size(); }

  void FinishValues(EncodedColumn& column) override {
    column.encoding = orc::ColumnEncodingKind_DIRECT_V2;
    column.streams.emplace_back(orc::StreamKind_DATA, seconds_.Finish());
    column.streams.emplace_back(orc::StreamKind_SECONDARY, nanos_.Finish());
  }

  WriterClock& clock_;
  std::vector<std::int64_t> some_seconds_;
  std::vector<std::int64_t> some_nanos_;
  IntegerRuns seconds_{true};
  IntegerRuns nanos_{false};
  Bound min_;
  Bound max_;
};

}  // namespace

std::unique_ptr<ColumnEncoder> MakeNumberEncoder(const ColumnSetup& setup) {
  switch (setup.type.getKind()) {
    case orc::BOOLEAN:
      return std::make_unique<BooleanEncoder>(setup);
    case orc::BYTE:
      return std::make_unique<IntegerEncoder<std::int8_t>>(setup);
    case orc::SHORT:
      return std::make_unique<IntegerEncoder<std::int16_t>>(setup);
    case orc::INT:
    case orc::DATE:
      return std::make_unique<IntegerEncoder<std::int32_t>>(setup);
    case orc::LONG:
      return std::make_unique<IntegerEncoder<std::int64_t>>(setup);
    case orc::FLOAT:
      return std::make_unique<RealEncoder<float>>(setup);
    case orc::DOUBLE:
      return std::make_unique<RealEncoder<double>>(setup);
    case orc::DECIMAL:
      if (FromOrcType(setup.type).physical() == Physical::kInt128) {
        return std::make_unique<DecimalEncoder<Int128, unsigned __int128>>(setup);
      }
      return std::make_unique<DecimalEncoder<std::int64_t, std::uint64_t>>(setup);
    default:
      return std::make_unique<TimestampEncoder>(setup);
  }
}

}  // namespace skep::orc_format
