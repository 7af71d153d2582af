// Small helpers for names and messages. Letter case is ASCII's.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace skep {

inline bool IsDigit(char c) {
  return c >= '0' && c <= '9';
}

inline bool IsWordCharacter(char c) {
  return IsDigit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

std::string ToLower(std::string_view text);
std::string ToUpper(std::string_view text);
bool EqualsIgnoreCase(std::string_view left, std::string_view right);
std::string_view Trim(std::string_view text);
std::string Join(const std::vector<std::string>& parts, std::string_view separator);
std::vector<std::string> Split(std::string_view text, char separator);

// An optional sign and digits, with nothing around them.
std::optional<std::int64_t> ParseInt64(std::string_view text);

// "1 file", "1,204 files".
std::string Counted(std::int64_t count, std::string_view noun);
// "512 B", "3.9 MB".
std::string FormatBytes(std::int64_t bytes);

// HiveQL that reads back as the same text or name.
std::string QuoteString(std::string_view text);
std::string QuoteName(std::string_view name);

// "Did you mean 'x'?" if one of `known` is a likely spelling of `name`; otherwise empty.
std::string SuggestName(std::string_view name, const std::vector<std::string>& known);

}  // namespace skep
