#include "server/metastore/filter.h"

#include <fnmatch.h>

#include <algorithm>
#include <functional>

#include <fmt/format.h>

#include "base/strings.h"
#include "layout/partition_name.h"
#include "model/shown_properties.h"
#include "skep/error.h"

namespace skep::hms {
namespace {

bool Holds(const Filter& filter, const std::function<bool(const Filter&)>& comparison_holds) {
  const auto holds = [&](const Filter& term) { return Holds(term, comparison_holds); };
  switch (filter.kind) {
    case Filter::Kind::kAnd:
      return std::ranges::all_of(filter.terms, holds);
    case Filter::Kind::kOr:
      return std::ranges::any_of(filter.terms, holds);
    default:
      return comparison_holds(filter);
  }
}

// Spark puts users' text into the pattern as it is, so no other character may have a meaning.
bool IsLike(const std::string& text, std::string_view pattern) {
  constexpr std::string_view kAnyCase = "(?i)";
  const bool any_case = pattern.starts_with(kAnyCase);
  std::string glob;
  for (std::size_t i = any_case ? kAnyCase.size() : 0; i < pattern.size(); ++i) {
    if (pattern.substr(i, 2) == ".*") {
      glob += pattern[++i];
    } else {
      glob += pattern[i] == '.' ? std::string("?") : std::string{'\\', pattern[i]};
    }
  }
  return fnmatch(glob.c_str(), text.c_str(), any_case ? FNM_CASEFOLD : 0) == 0;
}

bool OrderSatisfies(Filter::Kind kind, int order) {
  using enum Filter::Kind;
  if (order == 0) {
    return kind == kEqual || kind == kLessOrEqual || kind == kGreaterOrEqual;
  }
  return kind == kNotEqual || (order < 0 ? kind == kLess || kind == kLessOrEqual
                                         : kind == kGreater || kind == kGreaterOrEqual);
}

bool TextSatisfies(const Filter& comparison, const std::string& text) {
  return comparison.kind == Filter::Kind::kLike
             ? IsLike(text, comparison.literal)
             : OrderSatisfies(comparison.kind, text.compare(comparison.literal));
}

bool ValueSatisfies(const Filter& comparison, const Field& column, const std::string& text) {
  const bool names_default = comparison.literal == "__HIVE_DEFAULT_PARTITION__";
  if (column.type.IsText() || comparison.kind == Filter::Kind::kLike || names_default) {
    return TextSatisfies(comparison, text);
  }
  // The literal may lie outside the column's range.
  const Type type = column.type.IsInteger() ? Type(TypeKind::kBigInt) : column.type;
  const Value literal = PartitionValue(comparison.literal, type);
  if (literal.is_null()) {
    throw Error(ErrorCode::kInvalid,
                fmt::format("the filter compares '{}', which is {}, with {}", column.name,
                            column.type.ToString(), QuoteString(comparison.literal)));
  }
  const Value value = PartitionValue(text, type);
  return !value.is_null() && OrderSatisfies(comparison.kind, value.Compare(literal));
}

// Only the first column narrows the range.
KeyRange RangeOfComparison(const Filter& comparison, const Table& table) {
  using enum Filter::Kind;
  const Field& column = table.partition_columns.front();
  const bool is_simple =
      column.type.IsInteger() || column.type == TypeKind::kString || column.type == TypeKind::kDate;
  if (!is_simple || !EqualsIgnoreCase(comparison.key, column.name) || comparison.literal.empty() ||
      comparison.kind == kLike || comparison.kind == kNotEqual ||
      PartitionValue(comparison.literal, column.type).is_null()) {
    return {};
  }
  const std::span<const Field> columns = table.partition_columns;
  KeyRange range =
      KeysUnder(PartitionKey(columns, FormatPartitionName(columns, {&comparison.literal, 1})));
  if (comparison.kind == kLess || comparison.kind == kLessOrEqual) {
    range.first = KeyRange().first;
  } else if (comparison.kind != kEqual) {
    range.end = KeyRange().end;
  }
  return range;
}

}  // namespace

bool SelectsPartition(const Filter& filter, const Table& table, const std::string& name) {
  const std::vector<std::string> texts = PartitionTexts(name);
  return Holds(filter, [&](const Filter& comparison) {
    const std::optional<std::size_t> index = FindField(table.partition_columns, comparison.key);
    if (!index) {
      throw Error(ErrorCode::kColumnNotFound, fmt::format("'{}' is not a partition column of {}",
                                                          comparison.key, table.name.ToString()));
    }
    return ValueSatisfies(comparison, table.partition_columns[*index], texts.at(*index));
  });
}

KeyRange RangeOf(const Filter& filter, const Table& table) {
  if (filter.kind > Filter::Kind::kOr) {
    return table.IsPartitioned() ? RangeOfComparison(filter, table) : KeyRange();
  }
  std::optional<KeyRange> whole;
  for (const Filter& term : filter.terms) {
    const KeyRange part = RangeOf(term, table);
    if (!whole) {
      whole = part;
    } else if (filter.kind == Filter::Kind::kAnd) {
      whole = KeyRange{std::max(whole->first, part.first), std::min(whole->end, part.end)};
    } else {
      whole = KeyRange{std::min(whole->first, part.first), std::max(whole->end, part.end)};
    }
  }
  return whole.value_or(KeyRange());
}

bool SelectsTable(const Filter& filter, const Table& table) {
  constexpr std::string_view kParameter = "hive_filter_field_params__";
  return Holds(filter, [&](const Filter& comparison) {
    const std::string& key = comparison.key;
    if (key.starts_with(kParameter)) {
      const auto value =
          FindProperty(ShownProperties(table, table.statistics), key.substr(kParameter.size()));
      return value && TextSatisfies(comparison, *value);
    }
    if (key == "hive_filter_field_owner__") {
      return TextSatisfies(comparison, table.owner);
    }
    if (key == "hive_filter_field_tableName__") {
      return TextSatisfies(comparison, table.name.table);
    }
    if (key == "hive_filter_field_tableType__") {
      return TextSatisfies(comparison, KindText(table.kind));
    }
    if (key == "hive_filter_field_last_access__") {
      return ValueSatisfies(comparison, {key, TypeKind::kInt}, "0");  // Skep does not record it.
    }
    throw Error(ErrorCode::kInvalid, fmt::format("tables cannot be filtered by '{}'", key));
  });
}

}  // namespace skep::hms
