// A session's configuration: what SET and --hiveconf change.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "types/time_zone.h"

namespace skep {

using Properties = std::map<std::string, std::string, std::less<>>;

std::optional<std::string> FindProperty(const Properties& properties, std::string_view key);
// Whether the property is "true", in any case.
bool IsTrue(const Properties& properties, std::string_view key);

// Any key can be set. The ones that Skep obeys are listed in obeyed_settings.cc with their
// defaults, and their values are checked when they are set.
class Settings {
 public:
  void Set(const std::string& key, const std::string& value);
  void Unset(std::string_view key);

  bool IsSet(std::string_view key) const { return values_.contains(key); }
  // The value that was set, or else the default.
  std::optional<std::string> Find(std::string_view key) const;
  // Defaults included.
  Properties All() const;

  // For listed settings only.
  std::string Text(std::string_view key) const;
  bool Flag(std::string_view key) const;
  std::int64_t Number(std::string_view key) const;  // Sizes are in bytes.

  // One of the hive.strict.checks.* flags, which hive.mapred.mode overrides.
  bool StrictCheck(std::string_view key) const;
  TimeZone Zone() const;

 private:
  Properties values_;
};

}  // namespace skep
