#include "format/parquet/shredder.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

#include <fmt/format.h>

#include "format/parquet/hive_layout.h"
#include "format/parquet/int96.h"
#include "skep/error.h"
#include "types/datetime.h"

namespace skep::parquet {

Shredder::Shredder(const std::vector<Field>& columns, const Batch& batch) {
  Entries all{.definition_levels = std::vector<std::int16_t>(batch.rows),
              .rows = std::vector<std::uint32_t>(batch.rows)};
  std::iota(all.rows.begin(), all.rows.end(), 0);
  for (std::size_t i = 0; i < columns.size(); ++i) {
    Shred(batch.columns[i], all, columns[i].name);
  }
}

// Goes down one optional level.
void Shredder::DropNulls(const ColumnView& column, Entries& entries) {
  const std::int16_t parent_level = entries.definition_level++;
  if (column.validity == nullptr && entries.rows.size() == entries.definition_levels.size()) {
    std::ranges::fill(entries.definition_levels, entries.definition_level);
    return;
  }
  std::size_t next = 0;
  std::size_t kept = 0;
  for (std::int16_t& level : entries.definition_levels) {
    if (level == parent_level) {
      const std::uint32_t row = entries.rows[next++];
      const int defined = column.IsNull(row) ? 0 : 1;
      entries.rows[kept] = row;
      kept += defined;
      level += defined;
    }
  }
  entries.rows.resize(kept);
}

// Goes down one repeated level: each list gives way to its elements.
Shredder::Entries Shredder::Expand(const ColumnView& list, const Entries& entries) {
  Entries out;
  out.definition_level = entries.definition_level + 1;
  out.repetition_level = entries.repetition_level + 1;
  std::size_t next = 0;
  for (std::size_t i = 0; i < entries.definition_levels.size(); ++i) {
    const std::int16_t level = entries.definition_levels[i];
    const ListEntry elements =
        level == entries.definition_level ? list.Get<ListEntry>(entries.rows[next++]) : ListEntry{};
    out.repetition_levels.push_back(entries.repetition_level > 0 ? entries.repetition_levels[i]
                                                                 : 0);
    if (elements.length == 0) {
      out.definition_levels.push_back(level);
      continue;
    }
    const std::size_t size = out.definition_levels.size() + elements.length;
    out.definition_levels.resize(size, out.definition_level);
    out.repetition_levels.resize(size, out.repetition_level);
    for (std::size_t element = 0; element < elements.length; ++element) {
      out.rows.push_back(static_cast<std::uint32_t>(elements.offset + element));
    }
  }
  return out;
}

void Shredder::Shred(const ColumnView& column, Entries entries, const std::string& name) {
  DropNulls(column, entries);
  ShredDefined(column, std::move(entries), name);
}

void Shredder::ShredDefined(const ColumnView& column, Entries entries, const std::string& name) {
  switch (column.type.kind()) {
    case TypeKind::kArray:
      return Shred(column.children[0], Expand(column, entries), name);
    case TypeKind::kMap: {
      Entries pairs = Expand(column, entries);
      const ColumnView& keys = column.children[0].children[0];
      if (std::ranges::any_of(pairs.rows, [&](std::uint32_t row) { return keys.IsNull(row); })) {
        throw Error(
            ErrorCode::kInvalid,
            fmt::format("a map in column {} has a NULL key, which Parquet cannot hold", name));
      }
      ShredDefined(keys, pairs, name);
      return Shred(column.children[0].children[1], std::move(pairs), name);
    }
    case TypeKind::kStruct:
      for (const ColumnView& field : column.children) {
        Shred(field, entries, name);
      }
      return;
    default:
      const Entries& kept = levels_.emplace_back(std::move(entries));
      leaves_.push_back(
          {kept.definition_levels, kept.repetition_levels, GatherValues(column, kept.rows)});
  }
}

template <class T>
T* Shredder::Allocate(std::size_t count) {
  memory_.push_back(std::make_unique_for_overwrite<std::byte[]>(count * sizeof(T)));
  return reinterpret_cast<T*>(memory_.back().get());
}

template <class From, class To, class Convert>
To* Shredder::Gather(const ColumnView& column, const std::vector<std::uint32_t>& rows,
                     Convert convert) {
  To* const values = Allocate<To>(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    values[i] = convert(column.Get<From>(rows[i]));
  }
  return values;
}

const void* Shredder::GatherValues(const ColumnView& column,
                                   const std::vector<std::uint32_t>& rows) {
  const std::identity same;
  switch (column.type.kind()) {
    case TypeKind::kBoolean:
      return Gather<bool, bool>(column, rows, same);
    case TypeKind::kTinyInt:
      return Gather<std::int8_t, std::int32_t>(column, rows,
                                               [](std::int8_t value) { return int{value}; });
    case TypeKind::kSmallInt:
      return Gather<std::int16_t, std::int32_t>(column, rows, same);
    case TypeKind::kInt:
    case TypeKind::kFloat:
      return Gather<std::int32_t, std::int32_t>(column, rows, same);
    case TypeKind::kBigInt:
    case TypeKind::kDouble:
      return Gather<std::int64_t, std::int64_t>(column, rows, same);
    case TypeKind::kDate:
      return Gather<std::int32_t, std::int32_t>(column, rows, [&](std::int32_t days) {
        old_times_.before_1900 |= days < kFirstDayOf1900;
        return days;
      });
    case TypeKind::kDecimal:
      return GatherDecimals(column, rows);
    case TypeKind::kTimestamp:
      return GatherTimestamps(column, rows);
    default:
      return Gather<std::string_view, Bytes>(column, rows, [](std::string_view text) {
        return Bytes{static_cast<std::uint32_t>(text.size()), text.data()};
      });
  }
}

// Each value is the low bytes of a big-endian integer.
const void* Shredder::GatherDecimals(const ColumnView& column,
                                     const std::vector<std::uint32_t>& rows) {
  const std::size_t skipped = sizeof(Int128) - DecimalSize(column.type.precision());
  auto* next = Allocate<std::uint64_t>(2 * rows.size());
  const auto store = [&](Int128 value) {
    next[0] = __builtin_bswap64(static_cast<std::uint64_t>(value >> 64));
    next[1] = __builtin_bswap64(static_cast<std::uint64_t>(value));
    return FixedBytes{reinterpret_cast<const char*>(std::exchange(next, next + 2)) + skipped};
  };
  return column.type.physical() == Physical::kInt64
             ? Gather<std::int64_t, FixedBytes>(column, rows, store)
             : Gather<Int128, FixedBytes>(column, rows, store);
}

// Every Hive reads INT96 in the hybrid calendar.
const void* Shredder::GatherTimestamps(const ColumnView& column,
                                       const std::vector<std::uint32_t>& rows) {
  constexpr std::int32_t kDaysInGap = 10;
  return Gather<Int128, Int96>(column, rows, [&](Int128 timestamp) {
    const auto [seconds, nanos] = SplitNanos(timestamp);
    auto days = static_cast<std::int32_t>(FloorDiv(seconds, kSecondsPerDay));
    const std::int64_t nanos_of_day = (seconds - days * kSecondsPerDay) * kNanosPerSecond + nanos;
    if (days < kFirstDayOf1900) {
      old_times_.before_1900 = true;
      old_times_.in_calendar_gap |=
          days < kFirstGregorianDay && days >= kFirstGregorianDay - kDaysInGap;
      days = ProlepticToHybrid(days);
    }
    return Int96{nanos_of_day, static_cast<std::int32_t>(days + kJulianDayOf1970)};
  });
}

}  // namespace skep::parquet
