#include <algorithm>
#include <array>
#include <utility>

#include <fmt/format.h>

#include "base/strings.h"
#include "hiveql/lexer.h"
#include "skep/error.h"
#include "skep/script.h"

namespace skep {
namespace {

constexpr auto kPrefixes = std::to_array<std::pair<std::string_view, VariableScope>>({
    {"hivevar:", VariableScope::kHiveVar},
    {"hiveconf:", VariableScope::kHiveConf},
    {"env:", VariableScope::kEnv},
    {"system:", VariableScope::kSystem},
});

std::optional<std::string> Resolve(std::string_view name, const VariableLookup& lookup) {
  for (const auto& [prefix, scope] : kPrefixes) {
    if (name.starts_with(prefix)) {
      return lookup(scope, std::string(name.substr(prefix.size())));
    }
  }
  return lookup(VariableScope::kHiveVar, std::string(name));
}

struct Pass {
  std::string text;
  std::string last_replaced;  // Empty if nothing was.
};

// Replaces the innermost references once. A name holds no space, "$" or "}".
Pass ReplaceOnce(std::string_view text, const VariableLookup& lookup, std::size_t max_size) {
  Pass pass;
  for (std::size_t start = 0; (start = text.find("${")) != std::string_view::npos;) {
    const std::size_t end = std::min(text.find_first_of(" $}", start + 2), text.size());
    const std::string_view name = text.substr(start + 2, end - start - 2);
    const bool closed = !name.empty() && text.substr(end).starts_with('}');
    const std::optional<std::string> value = closed ? Resolve(name, lookup) : std::nullopt;
    pass.text += text.substr(0, value ? start : end);
    text.remove_prefix(value ? end + 1 : end);
    if (!value) {
      continue;
    }
    pass.text += *value;
    pass.last_replaced = name;
    if (pass.text.size() > max_size) {
      throw Error(ErrorCode::kLimitExceeded,
                  fmt::format("substituting ${{{}}} makes the statement longer than {}", name,
                              FormatBytes(static_cast<std::int64_t>(max_size))),
                  "Check whether a variable refers to itself.");
    }
  }
  pass.text += text;
  return pass;
}

}  // namespace

std::string SubstituteVariables(std::string_view text, const VariableLookup& lookup,
                                int max_depth) {
  const std::size_t max_size = hiveql::kMaxStatementSize;
  Pass pass = ReplaceOnce(text, lookup, max_size);
  for (int depth = 1; !pass.last_replaced.empty(); ++depth) {
    if (depth > max_depth) {
      throw Error(
          ErrorCode::kLimitExceeded,
          fmt::format("variables nest more than {} deep at ${{{}}}", max_depth, pass.last_replaced),
          "Check whether a variable refers to itself.");
    }
    pass = ReplaceOnce(pass.text, lookup, max_size);
  }
  return std::move(pass.text);
}

}  // namespace skep
