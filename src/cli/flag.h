// One of the program's options.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "cli/options.h"

namespace skep::cli {

struct Flag {
  std::string_view letter;
  std::string_view name;   // Takes one dash or two.
  std::string_view value;  // Empty for a switch, which may still be given "=true" or "=false".
  std::string_view help;
  void (*apply)(Options& options, const std::string& value);
};

using Given = const std::string&;

// These throw UsageError.
std::int64_t ParseBetween(Given text, std::int64_t least, std::int64_t most);
// From KEY=VALUE.
void Assign(std::map<std::string, std::string>& values, Given assignment);
bool ParseSwitch(const std::string& value);
std::string NotEmpty(const std::string& value);

// Those of import and attach, which say how text is laid out.
std::span<const Flag> TextFlags();
// Those that only one command takes.
std::span<const Flag> ImportFlags();
std::span<const Flag> ServeFlags();

}  // namespace skep::cli
