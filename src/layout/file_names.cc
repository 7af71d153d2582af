#include "layout/file_names.h"

#include <algorithm>
#include <charconv>

#include <fmt/format.h>

#include "base/strings.h"
#include "skep/error.h"

namespace skep {

void CheckObjectName(std::string_view what, std::string_view name) {
  constexpr std::size_t kLongestName = 250;  // With ".db", it must fit a directory entry.
  if (name.empty() || name.size() > kLongestName || !std::ranges::all_of(name, IsWordCharacter)) {
    throw Error(ErrorCode::kInvalid, fmt::format("'{}' is not a valid {} name", name, what),
                fmt::format("Use up to {} letters, digits and underscores.", kLongestName));
  }
}

std::string DataFileName(int number) {
  return fmt::format("{:06}_0", number);
}

std::optional<int> BucketOfFile(std::string_view name) {
  constexpr std::string_view kPrefix = "bucket_";
  const bool prefixed = name.starts_with(kPrefix);
  name.remove_prefix(prefixed ? kPrefix.size() : 0);
  int number = 0;
  const char* last = name.data() + name.size();
  const auto [end, error] = std::from_chars(name.data(), last, number);
  if (error != std::errc() || number < 0) {
    return std::nullopt;
  }
  const bool attempt_follows = last - end >= 2 && end[0] == '_' && IsDigit(end[1]);
  return attempt_follows || (prefixed && end == last) ? std::optional(number) : std::nullopt;
}

std::string TakenNames::TakeFree(const std::string& name) {
  const std::size_t dot = std::min(name.rfind('.'), name.size());
  auto [original, is_free] = last_copies_.try_emplace(name);
  std::string candidate = name;
  while (!is_free) {
    candidate =
        fmt::format("{}_copy_{}{}", name.substr(0, dot), ++original->second, name.substr(dot));
    is_free = last_copies_.try_emplace(candidate).second;
  }
  return candidate;
}

}  // namespace skep
