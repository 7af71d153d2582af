// For how long what a statement removes can be had back.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "model/table.h"
#include "settings/settings.h"

namespace skep {

inline constexpr const char* kRetentionProperty = "skep.history.retention";

inline constexpr std::array kPurgeProperties = {"auto.purge", "skip.trash"};

// Whether the table asks that its files skip the trash.
bool PurgesAutomatically(const Table& table);

// Whether keeping files there costs a copy, and nobody has asked for it.
bool KeepsOnlyOnRequest(const Settings& settings, const Table& table, const std::string& path);

// In milliseconds, for the table's files at `path`. Zero if they are not kept.
std::int64_t RetentionOf(const Settings& settings, const Table& table, const std::string& path);

// Throws if the table's property is malformed.
void CheckRetention(const Table& table);

// For messages: "2024-05-06 07:08:09.123" in the session's zone.
std::string TimeText(const Settings& settings, std::int64_t millis);

}  // namespace skep
