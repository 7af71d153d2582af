#include "settings/settings.h"

#include <vector>

#include <fmt/format.h>

#include "base/strings.h"
#include "settings/obeyed_settings.h"
#include "settings/refused_settings.h"
#include "settings/setting_values.h"
#include "skep/error.h"

namespace skep {
namespace {

// Nobody else's rules bind these, so they are checked strictly.
bool IsOwnSetting(std::string_view key) {
  return key.starts_with("skep.");
}

Error NoSuchSetting(const std::string& key) {
  std::vector<std::string> known;
  for (const ObeyedSetting& setting : ObeyedSettings()) {
    known.emplace_back(setting.key);
  }
  return {ErrorCode::kInvalid, "there is no setting called " + key, SuggestName(key, known)};
}

}  // namespace

std::optional<std::string> FindProperty(const Properties& properties, std::string_view key) {
  const auto found = properties.find(key);
  return found == properties.end() ? std::nullopt : std::optional(found->second);
}

bool IsTrue(const Properties& properties, std::string_view key) {
  return EqualsIgnoreCase(FindProperty(properties, key).value_or(""), "true");
}

void Settings::Set(const std::string& key, const std::string& value) {
  const std::string name(MainSettingName(key));
  RefuseUnobeyedSetting(name, value);
  const ObeyedSetting* setting = FindObeyedSetting(name);
  if (setting == nullptr) {
    if (IsOwnSetting(name)) {
      throw NoSuchSetting(name);
    }
    values_[name] = value;
    return;
  }
  const std::string_view text = TrimSettingValue(*setting, value);
  const std::optional<ValueComplaint> complaint = CheckSettingValue(*setting, text);
  if (!complaint) {
    values_[name] = text;
  } else if (complaint->hive_accepts && !IsOwnSetting(key)) {
    values_.erase(name);
  } else {
    throw Error(ErrorCode::kInvalid,
                fmt::format("{} must be {}, not '{}'", key, complaint->wanted, value));
  }
}

void Settings::Unset(std::string_view key) {
  values_.erase(std::string(MainSettingName(key)));
}

std::optional<std::string> Settings::Find(std::string_view key) const {
  if (auto value = FindProperty(values_, MainSettingName(key))) {
    return value;
  }
  const ObeyedSetting* setting = FindObeyedSetting(key);
  return setting != nullptr ? std::optional<std::string>(setting->default_value) : std::nullopt;
}

Properties Settings::All() const {
  Properties all = values_;
  for (const ObeyedSetting& setting : ObeyedSettings()) {
    if (setting.default_value) {
      all.emplace(setting.key, *setting.default_value);
    }
  }
  return all;
}

std::string Settings::Text(std::string_view key) const {
  Check(FindObeyedSetting(key) != nullptr, "a setting that it obeys is listed");
  return Find(key).value_or("");
}

bool Settings::Flag(std::string_view key) const {
  return EqualsIgnoreCase(Text(key), "true");
}

std::int64_t Settings::Number(std::string_view key) const {
  const std::string text = Text(key);
  return ParseSettingNumber(FindObeyedSetting(key)->kind, text).value();
}

bool Settings::StrictCheck(std::string_view key) const {
  const std::optional<std::string> mode = Find("hive.mapred.mode");
  return mode ? mode == "strict" : Flag(key);
}

TimeZone Settings::Zone() const {
  const std::string name = Text("hive.local.time.zone");
  return name.empty() || EqualsIgnoreCase(name, "LOCAL") ? TimeZone::Local()
                                                         : TimeZone::Find(name).value();
}

}  // namespace skep
