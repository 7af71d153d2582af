// The numbers that HiveServer2's protocol gives meanings to.
#pragma once

#include <cstdint>

namespace skep::server::hiveserver {

// Hive's own names count from 1: its V6 is 5.
inline constexpr std::int32_t kColumnarVersion = 5;
inline constexpr std::int32_t kIntervalsVersion = 7;
inline constexpr std::int32_t kNewestVersion = 9;

inline constexpr std::int32_t kStatusError = 3;  // Success is 0.

inline constexpr std::int32_t kFetchNext = 0;
inline constexpr std::int32_t kFetchFirst = 4;
inline constexpr std::int16_t kFetchLog = 1;

enum class OperationState : std::int32_t {
  kInitialized = 0,
  kRunning = 1,
  kFinished = 2,  // Its rows can be fetched, though they may not all have been computed.
  kCancelled = 3,
  kClosed = 4,
  kFailed = 5,
  kPending = 7,
  kTimedOut = 8,
};

inline bool IsUnderWay(OperationState state) {
  return state == OperationState::kInitialized || state == OperationState::kPending ||
         state == OperationState::kRunning;
}

enum class OperationKind : std::int32_t {
  kStatement,
  kTypeInfo,
  kCatalogs,
  kSchemas,
  kTables,
  kTableTypes,
  kColumns,
  kFunctions,
  kOther,
};

// The keys of OpenSession's configuration.
inline constexpr const char* kDatabaseKey = "use:database";
inline constexpr const char* kSettingPrefix = "set:hiveconf:";
inline constexpr const char* kVariablePrefix = "set:hivevar:";

// What the lines of a log start with.
inline constexpr const char* kInfoPrefix = "INFO  : ";
inline constexpr const char* kWarningPrefix = "WARN  : ";

}  // namespace skep::server::hiveserver
