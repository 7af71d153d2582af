#include "format/iceberg/column_meter.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "base/strings.h"
#include "format/iceberg/single_values.h"
#include "skep/error.h"
#include "types/column_writer.h"
#include "types/utf8.h"

namespace skep::iceberg {
namespace {

constexpr std::int32_t kLastCodePoint = 0x10FFFF;

// Nullopt for no metrics.
std::optional<std::size_t> BoundLength(const std::string& property, const std::string& given) {
  const std::string mode = ToLower(given);
  constexpr std::string_view kTruncate = "truncate(";
  if (mode == "none" || mode == "counts" || mode == "full") {
    return mode == "none" ? std::nullopt : std::optional(mode == "full" ? SIZE_MAX : 0);
  }
  const std::int64_t length =
      mode.starts_with(kTruncate) && mode.ends_with(')')
          ? ParseInt64(mode.substr(kTruncate.size(), mode.size() - kTruncate.size() - 1))
                .value_or(0)
          : 0;
  if (length <= 0) {
    throw Error(ErrorCode::kInvalid,
                fmt::format("{} must be none, counts, truncate(N) or full, not {}", property,
                            QuoteString(given)));
  }
  return length;
}

// The least value of that length which is greater than all that start as `start` does.
std::optional<std::string> RoundUp(std::string_view start, bool is_text) {
  while (!start.empty()) {
    const std::string_view last =
        is_text ? LastCharacters(start, 1) : start.substr(start.size() - 1);
    start.remove_suffix(last.size());
    std::string bound(start);
    if (!is_text && last != "\xFF") {
      return bound + static_cast<char>(last[0] + 1);
    }
    if (const std::int32_t next = CodePointOf(last).value_or(kLastCodePoint) + 1;
        is_text && next <= kLastCodePoint) {
      AppendCodePoint(bound, next == kFirstSurrogate ? kLastSurrogate + 1 : next);
      return bound;
    }
  }
  return std::nullopt;
}

void Shorten(ColumnMetrics& metrics, std::size_t length, bool is_text) {
  const auto cut = [&](std::string_view bytes) {
    return std::string(is_text ? FirstCharacters(bytes, length) : bytes.substr(0, length));
  };
  metrics.lower = cut(*metrics.lower);
  if (const std::string start = cut(*metrics.upper); start != *metrics.upper) {
    metrics.upper = RoundUp(start, is_text);
  }
}

// Most comparisons of strings are settled by the four bytes that lie beside their sizes.
std::uint32_t LeadingBytes(const ColumnView& column, std::size_t row) {
  return __builtin_bswap32(column.Get<std::array<std::uint32_t, 4>>(row)[1]);
}

}  // namespace

ColumnMeter::ColumnMeter(const Schema& schema, const Properties& properties) {
  // As in Iceberg's library, so that a wide table's manifests stay small.
  constexpr std::size_t kMostColumnsUnasked = 100;
  for (std::size_t i = 0; i < schema.columns.size(); ++i) {
    const Field& column = schema.columns[i];
    std::string key = "write.metadata.metrics.column." + column.name;
    key = properties.contains(key) ? key : "write.metadata.metrics.default";
    const std::optional<std::size_t> length = BoundLength(
        key,
        FindProperty(properties, key).value_or(i < kMostColumnsUnasked ? "truncate(16)" : "none"));
    const FieldId& ids = schema.row.members[i];
    if (length && !column.type.IsNested()) {
      // Engines disagree on the order of uuids.
      columns_.push_back({i, ids.id, column.type, ids.size > 0 ? 0 : *length});
    }
  }
  std::ranges::sort(columns_, {}, &Column::id);
}

template <class T>
ColumnMeter::Tally ColumnMeter::Measure(const ColumnView& column, std::size_t rows) {
  Tally tally;
  std::optional<std::size_t> low_row;
  std::size_t high_row = 0;
  T low{};
  T high{};
  for (std::size_t row = 0; row < rows; ++row) {
    if (column.IsNull(row)) {
      ++tally.nulls;
      continue;
    }
    if constexpr (std::is_same_v<T, std::string_view>) {
      if (const std::uint32_t start = LeadingBytes(column, row);
          low_row && start > LeadingBytes(column, *low_row) &&
          start < LeadingBytes(column, high_row)) {
        continue;
      }
    }
    const T value = column.Get<T>(row);
    if constexpr (std::is_floating_point_v<T>) {
      if (std::isnan(value)) {
        ++tally.nans;
        continue;
      }
    }
    if (!low_row || value > high) {
      high = value;
      high_row = row;
    }
    if (!low_row || value < low) {
      low = value;
      low_row = row;
    }
  }
  if (low_row) {
    tally.lowest = column.GetValue(*low_row);
    tally.highest = column.GetValue(high_row);
  }
  return tally;
}

void ColumnMeter::Add(const Batch& batch) {
  std::vector<Tally> tallies;
  tallies.reserve(columns_.size());
  for (const Column& column : columns_) {
    tallies.push_back(VisitPrimitive(column.type.physical(), [&]<class T>(T /*sample*/) {
      return Measure<T>(batch.columns[column.index], batch.rows);
    }));
  }
  const std::scoped_lock lock(mutex_);
  rows_ += static_cast<std::int64_t>(batch.rows);
  for (std::size_t i = 0; i < tallies.size(); ++i) {
    Tally& total = columns_[i].tally;
    Tally& more = tallies[i];
    total.nulls += more.nulls;
    total.nans += more.nans;
    if (!more.lowest.is_null() && (total.lowest.is_null() || more.lowest < total.lowest)) {
      total.lowest = std::move(more.lowest);
    }
    if (total.highest < more.highest) {
      total.highest = std::move(more.highest);
    }
  }
}

std::vector<ColumnMetrics> ColumnMeter::Metrics() const {
  std::vector<ColumnMetrics> all;
  for (const auto& [index, id, type, length, tally] : columns_) {
    ColumnMetrics& metrics =
        all.emplace_back(ColumnMetrics{.id = id, .values = rows_, .nulls = tally.nulls});
    if (type.IsFloating()) {
      metrics.nans = tally.nans;
    }
    if (length > 0 && !tally.lowest.is_null()) {
      std::tie(metrics.lower, metrics.upper) = BoundsOf(tally.lowest, tally.highest, type);
      if (type.physical() == Physical::kString && length != SIZE_MAX) {
        Shorten(metrics, length, type.IsText());
      }
    }
  }
  return all;
}

}  // namespace skep::iceberg
