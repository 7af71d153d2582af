// Names inside a transactional table or partition, and the identity of its rows. Does no I/O.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "layout/write_ids.h"

namespace skep::acid {

inline constexpr std::string_view kVersionFile = "_orc_acid_version";
inline constexpr std::string_view kMetadataFile = "_metadata_acid";
inline constexpr std::string_view kCompactedMetadata =
    R"({"thisFileVersion":"0","dataFormat":"compacted"})";
inline constexpr std::string_view kFlushLengthSuffix = "_flush_length";

// Hive leaves room below this for the files of a table that is converted.
inline constexpr WriteId kHighWaterOfConverted{10'000'000};
// The base that a compaction makes of original files alone.
inline constexpr WriteId kBaseOfOriginals{INT64_MIN};
inline constexpr int kMostBuckets = 4096;  // Also the most statements.

enum class DirectoryKind { kBase, kDelta, kDeleteDelta };

struct DirectoryName {
  DirectoryKind kind;
  WriteId first;  // A base has only one id.
  WriteId last;
  std::optional<int> statement;            // Compaction merges statements, so its output has none.
  std::optional<std::int64_t> visibility;  // The transaction of Hive 4's compactor.

  bool operator==(const DirectoryName&) const = default;
};

// For example "delete_delta_0000007_0000007_0000". Hive reads these, so the padding matters.
std::string FormatDirectoryName(const DirectoryName& name);
// Whether the name starts as one of those does: "base_", "delta_" or "delete_delta_", and a number.
bool LooksLikeDirectoryName(std::string_view name);
// Whether it also has its number padded as Hive pads it, which "base_20240506" has not.
bool IsPaddedDirectoryName(std::string_view name);
// Whether only a base or a delta would hold a file of that name.
bool IsTelltaleFileName(std::string_view name);
// Nullopt unless it looks like one. Throws kCorruptFile if the rest is malformed, since passing
// over such a directory would lose rows in silence.
std::optional<DirectoryName> ParseDirectoryName(std::string_view name);

// "bucket_00003"
std::string EventFileName(int bucket);
// Whether a file has the name that Hive demands of an original: "000003_0" or "000003_0_copy_2".
bool IsOriginalFileName(std::string_view name);

// The `bucket` of an event, which also holds the statement.
std::int32_t EncodeBucket(int bucket, int statement);
int DecodeBucket(std::int32_t property);

// ROW__ID, which is unique within a partition. Files are sorted by it.
struct RowId {
  WriteId write{};
  std::int32_t bucket = 0;
  std::int64_t row = 0;

  auto operator<=>(const RowId&) const = default;
};

}  // namespace skep::acid
