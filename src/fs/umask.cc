#include "fs/umask.h"

#include <charconv>

#include <fmt/format.h>

#include "base/strings.h"
#include "skep/error.h"

namespace skep {
namespace {

// The bits that a umask such as "u=rwx,g=rx,o=" allows. As in Hadoop, it starts from none.
std::optional<unsigned> ParseSymbolicMode(std::string_view text) {
  unsigned allowed = 0;
  for (const std::string& spaced : Split(text, ',')) {
    const std::string_view clause = Trim(spaced);
    const std::size_t sign = clause.find_first_not_of("ugoa");
    if (sign == std::string_view::npos || clause.find_first_of("=+-") != sign ||
        clause.find_first_not_of("rwx", sign + 1) != std::string_view::npos) {
      return std::nullopt;
    }
    unsigned whose = sign == 0 ? 0777 : 0;
    for (const char who : clause.substr(0, sign)) {
      whose |= who == 'u' ? 0700 : who == 'g' ? 0070 : who == 'o' ? 0007 : 0777;
    }
    unsigned bits = 0;
    for (const char right : clause.substr(sign + 1)) {
      bits |= whose & (right == 'r' ? 0444 : right == 'w' ? 0222 : 0111);
    }
    allowed &= ~(clause[sign] == '=' ? whose : bits);
    allowed |= clause[sign] == '-' ? 0 : bits;
  }
  return allowed;
}

}  // namespace

std::optional<unsigned> ConfiguredUmask(const Settings& settings) {
  for (const char* key : {"fs.permissions.umask-mode", "dfs.umaskmode"}) {
    const std::string value(Trim(settings.Find(key).value_or("")));
    if (value.empty()) {
      continue;
    }
    unsigned mask = 0;
    const char* end = value.data() + value.size();
    const std::from_chars_result parsed = std::from_chars(value.data(), end, mask, 8);
    if (parsed.ec == std::errc() && parsed.ptr == end && mask <= 0777) {
      return mask;
    }
    if (const std::optional<unsigned> allowed = ParseSymbolicMode(value)) {
      return ~*allowed & 0777;
    }
    throw Error(ErrorCode::kInvalid, fmt::format("{} must be a umask, not '{}'", key, value),
                "Write it in octal, as 027, or as u=rwx,g=rx,o=.");
  }
  // Hadoop read this one as a decimal number, which its users seldom meant.
  if (settings.IsSet("dfs.umask")) {
    throw Error(ErrorCode::kUnsupported, "Skep cannot obey dfs.umask",
                "Set fs.permissions.umask-mode instead.");
  }
  return std::nullopt;
}

}  // namespace skep
