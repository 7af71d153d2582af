#include "format/orc/statistics.h"

#include <cmath>
#include <utility>

#include "types/decimal.h"

namespace skep::orc_format {
namespace {

// Each of these merges the part of `other` that is for one kind of column into `total`. Both have
// seen at least one value.

template <class Part>
void MergeSums(Part& total, const Part& other) {
  std::int64_t sum = 0;
  if (total.has_sum() && other.has_sum() &&
      !__builtin_add_overflow(total.sum(), other.sum(), &sum)) {
    total.set_sum(sum);
  } else {
    total.clear_sum();
  }
}

template <class Part>
void MergeBoundsAndSums(Part& total, const Part& other) {
  if (other.minimum() < total.minimum()) {
    total.set_minimum(other.minimum());
  }
  if (other.maximum() > total.maximum()) {
    total.set_maximum(other.maximum());
  }
  MergeSums(total, other);
}

// Readers learn of a NaN from the sum.
void MergeDoubles(proto::ColumnStatistics::Doubles& total,
                  const proto::ColumnStatistics::Doubles& other) {
  total.set_minimum(std::fmin(total.minimum(), other.minimum()));
  total.set_maximum(std::fmax(total.maximum(), other.maximum()));
  total.set_sum(total.sum() + other.sum());
}

void MergeDecimals(proto::ColumnStatistics::Decimals& total,
                   const proto::ColumnStatistics::Decimals& other, int scale) {
  const auto parse = [&](std::string_view text) {
    return ParseDecimal(text, Type::kMaxPrecision, scale);
  };
  if (parse(other.minimum()).value() < parse(total.minimum()).value()) {
    total.set_minimum(other.minimum());
  }
  if (parse(other.maximum()).value() > parse(total.maximum()).value()) {
    total.set_maximum(other.maximum());
  }
  const std::optional<Int128> left = parse(total.sum());
  const std::optional<Int128> right = parse(other.sum());
  total.clear_sum();
  Int128 sum = 0;
  if (left && right && !__builtin_add_overflow(*left, *right, &sum) &&
      Rescale(sum, scale, Type::kMaxPrecision, scale)) {
    AppendTrimmedDecimal(*total.mutable_sum(), sum, scale);
  }
}

void MergeTimestamps(proto::ColumnStatistics::Timestamps& total,
                     const proto::ColumnStatistics::Timestamps& other) {
  if (std::pair(other.minimum_millis(), other.minimum_nanos()) <
      std::pair(total.minimum_millis(), total.minimum_nanos())) {
    total.set_minimum_millis(other.minimum_millis());
    total.set_minimum_nanos(other.minimum_nanos());
  }
  if (std::pair(other.maximum_millis(), other.maximum_nanos()) >
      std::pair(total.maximum_millis(), total.maximum_nanos())) {
    total.set_maximum_millis(other.maximum_millis());
    total.set_maximum_nanos(other.maximum_nanos());
  }
}

void MergeParts(proto::ColumnStatistics& total, const proto::ColumnStatistics& other,
                const orc::Type& type) {
  if (other.has_booleans()) {
    total.mutable_booleans()->set_true_count(
        0, total.booleans().true_count(0) + other.booleans().true_count(0));
  } else if (other.has_integers()) {
    MergeBoundsAndSums(*total.mutable_integers(), other.integers());
  } else if (other.has_dates()) {
    MergeBoundsAndSums(*total.mutable_dates(), other.dates());
  } else if (other.has_strings()) {
    MergeBoundsAndSums(*total.mutable_strings(), other.strings());
  } else if (other.has_binaries()) {
    MergeSums(*total.mutable_binaries(), other.binaries());
  } else if (other.has_doubles()) {
    MergeDoubles(*total.mutable_doubles(), other.doubles());
  } else if (other.has_decimals()) {
    MergeDecimals(*total.mutable_decimals(), other.decimals(), static_cast<int>(type.getScale()));
  } else if (other.has_timestamps()) {
    MergeTimestamps(*total.mutable_timestamps(), other.timestamps());
  }
}

}  // namespace

void MergeStatistics(proto::ColumnStatistics& total, const proto::ColumnStatistics& other,
                     const orc::Type& type) {
  const std::uint64_t values = total.values() + other.values();
  const bool contains_null = total.contains_null() || other.contains_null();
  if (total.values() == 0) {
    total = other;
  } else if (other.values() > 0) {
    MergeParts(total, other, type);
  }
  total.set_values(values);
  total.set_contains_null(contains_null);
}

}  // namespace skep::orc_format
