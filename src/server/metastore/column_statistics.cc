#include "server/metastore/column_statistics.h"

#include "base/strings.h"
#include "types/datetime.h"
#include "types/decimal.h"
#include "types/value_text.h"

namespace skep::hms {
namespace {

// Each ParseBound and BoundText is for the lowest and highest values of one kind of column.

bool ParseBound(const std::string& text, std::int64_t& bound) {
  const std::optional<std::int64_t> value = ParseInt64(text);
  bound = value.value_or(0);
  return value.has_value();
}

bool ParseBound(const std::string& text, double& bound) {
  const std::optional<double> value = ParseDouble(text);
  bound = value.value_or(0);
  return value.has_value();
}

bool ParseBound(const std::string& text, TDate& bound) {
  const std::optional<std::int32_t> days = ParseDate(text);
  bound.daysSinceEpoch = days.value_or(0);
  return days.has_value();
}

// The digits are Java's BigInteger: two's complement, highest byte first.
bool ParseBound(const std::string& text, TDecimal& bound) {
  const std::optional<ExactDecimal> value = ParseExactDecimal(text);
  if (value) {
    bound.scale = static_cast<std::int16_t>(value->type.scale());
    for (int shift = 120; shift >= 0; shift -= 8) {
      bound.unscaled += static_cast<char>(value->unscaled >> shift);
    }
  }
  return value.has_value();
}

std::optional<std::string> BoundText(std::int64_t bound) {
  return std::to_string(bound);
}

std::optional<std::string> BoundText(double bound) {
  std::string text;
  AppendDouble(text, bound);
  return text;
}

std::optional<std::string> BoundText(const TDate& bound) {
  constexpr std::int64_t kMostDays = 3'000'000;
  if (bound.daysSinceEpoch < -kMostDays || bound.daysSinceEpoch > kMostDays) {
    return std::nullopt;
  }
  std::string text;
  AppendDate(text, static_cast<std::int32_t>(bound.daysSinceEpoch));
  return text;
}

std::optional<std::string> BoundText(const TDecimal& bound) {
  if (bound.unscaled.empty() || bound.unscaled.size() > sizeof(Int128) || bound.scale < 0 ||
      bound.scale > Type::kMaxPrecision) {
    return std::nullopt;
  }
  Int128 unscaled = (bound.unscaled[0] & 0x80) != 0 ? -1 : 0;
  for (const char byte : bound.unscaled) {
    unscaled = unscaled << 8 | static_cast<unsigned char>(byte);
  }
  std::string text;
  AppendDecimal(text, unscaled, bound.scale);
  return text;
}

std::int64_t CountIn(const Properties& statistics, const char* name) {
  return ParseInt64(FindProperty(statistics, name).value_or("")).value_or(-1);  // Hive's unknown.
}

template <class Wire>
Wire DescribeRange(const Properties& statistics) {
  Wire wire;
  wire.numNulls = CountIn(statistics, "numNulls");
  wire.numDVs = CountIn(statistics, "numDVs");
  wire.__isset.lowValue =
      ParseBound(FindProperty(statistics, "lowValue").value_or(""), wire.lowValue);
  wire.__isset.highValue =
      ParseBound(FindProperty(statistics, "highValue").value_or(""), wire.highValue);
  return wire;
}

TStringStatistics DescribeLengths(const Properties& statistics) {
  TStringStatistics wire;
  wire.numNulls = CountIn(statistics, "numNulls");
  wire.maxColLen = CountIn(statistics, "maxColLen");
  ParseBound(FindProperty(statistics, "avgColLen").value_or(""), wire.avgColLen);
  return wire;
}

void PutCount(Properties& statistics, const char* name, std::int64_t count) {
  if (count >= 0) {
    statistics[name] = std::to_string(count);
  }
}

template <class Wire>
Properties ReadRange(const Wire& wire) {
  Properties statistics;
  PutCount(statistics, "numNulls", wire.numNulls);
  PutCount(statistics, "numDVs", wire.numDVs);
  if (const auto text = BoundText(wire.lowValue); text && wire.__isset.lowValue) {
    statistics["lowValue"] = *text;
  }
  if (const auto text = BoundText(wire.highValue); text && wire.__isset.highValue) {
    statistics["highValue"] = *text;
  }
  return statistics;
}

Properties ReadLengths(const TStringStatistics& wire) {
  Properties statistics = {{"avgColLen", BoundText(wire.avgColLen).value()}};
  PutCount(statistics, "numNulls", wire.numNulls);
  PutCount(statistics, "maxColLen", wire.maxColLen);
  PutCount(statistics, "numDVs", wire.__isset.numDVs ? wire.numDVs : -1);
  return statistics;
}

}  // namespace

std::optional<TColumnStatistics> DescribeColumnStatistics(const Field& column,
                                                          const Properties& statistics) {
  if (!statistics.contains("numNulls")) {
    return std::nullopt;
  }
  TColumnStatistics wire;
  wire.colName = column.name;
  wire.colType = column.type.ToString();
  TStatisticsData& data = wire.statsData;
  if (column.type.IsInteger()) {
    data.__set_longStats(DescribeRange<TLongStatistics>(statistics));
  } else if (column.type.IsFloating()) {
    data.__set_doubleStats(DescribeRange<TDoubleStatistics>(statistics));
  } else if (column.type.kind() == TypeKind::kDecimal) {
    data.__set_decimalStats(DescribeRange<TDecimalStatistics>(statistics));
  } else if (column.type == TypeKind::kDate) {
    data.__set_dateStats(DescribeRange<TDateStatistics>(statistics));
  } else if (column.type.IsText()) {
    data.__set_stringStats(DescribeLengths(statistics));
    data.stringStats.__set_numDVs(CountIn(statistics, "numDVs"));
  } else if (column.type == TypeKind::kBinary) {
    data.__set_binaryStats(DescribeLengths(statistics));
  } else if (column.type == TypeKind::kBoolean) {
    data.__set_booleanStats({});
    data.booleanStats.numTrues = CountIn(statistics, "numTrues");
    data.booleanStats.numFalses = CountIn(statistics, "numFalses");
    data.booleanStats.numNulls = CountIn(statistics, "numNulls");
  } else {
    return std::nullopt;
  }
  return wire;
}

Properties ReadColumnStatistics(const TStatisticsData& data) {
  if (data.__isset.longStats) {
    return ReadRange(data.longStats);
  }
  if (data.__isset.doubleStats) {
    return ReadRange(data.doubleStats);
  }
  if (data.__isset.decimalStats) {
    return ReadRange(data.decimalStats);
  }
  if (data.__isset.dateStats) {
    return ReadRange(data.dateStats);
  }
  if (data.__isset.stringStats || data.__isset.binaryStats) {
    return ReadLengths(data.__isset.stringStats ? data.stringStats : data.binaryStats);
  }
  Properties statistics;
  if (data.__isset.booleanStats) {
    PutCount(statistics, "numTrues", data.booleanStats.numTrues);
    PutCount(statistics, "numFalses", data.booleanStats.numFalses);
    PutCount(statistics, "numNulls", data.booleanStats.numNulls);
  }
  return statistics;
}

}  // namespace skep::hms
