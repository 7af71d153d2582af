// Values as Hive prints them, and numbers as Java reads them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "skep/column.h"
#include "types/time_zone.h"

namespace skep {

void AppendInteger(std::string& out, std::int64_t value);
// As Java's toString: "1.0", "1.0E10", "NaN".
void AppendDouble(std::string& out, double value);
void AppendFloat(std::string& out, float value);

// Java's syntax: outer spaces, "1e2", "NaN", "Infinity", "1d" and "0x1p3" parse; "inf" does not.
std::optional<double> ParseDouble(std::string_view text);
std::optional<float> ParseFloat(std::string_view text);
// Hive's syntax: "+1", "007", "1.9" (1) and ".5" (0) parse; spaces, exponents and overflow do not.
std::optional<std::int64_t> ParseHiveInteger(std::string_view text);

void AppendBase64(std::string& out, std::string_view bytes);
bool IsBase64Digit(char c);
// Nullopt if `text` has a byte that Hive does not take for Base64.
std::optional<std::string> DecodeBase64(std::string_view text);

// In quotes, with escapes.
void AppendJsonString(std::string& out, std::string_view text);

// A row as `hive -e` shows it: "NULL", decimals to their full scale, CHAR padded, nested values as
// JSON-like text. `zone` is for TIMESTAMP WITH LOCAL TIME ZONE.
void AppendDisplayText(std::string& out, const ColumnView& column, std::size_t row,
                       const TimeZone& zone);
std::string DisplayText(const Value& value, const Type& type, const TimeZone& zone = {});

}  // namespace skep
