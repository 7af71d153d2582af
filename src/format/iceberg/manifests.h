// Manifests, which list a table's files, and the manifest list, which lists a snapshot's manifests.
// Paths are as these files spell them.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "format/iceberg/metadata.h"

namespace skep::iceberg {

// The columns of a file of position deletes.
inline constexpr int kDeletedPathId = 2'147'483'546;
inline constexpr int kDeletedPositionId = 2'147'483'545;

// The numbers in these two are stored.
enum class Content { kData = 0, kPositionDeletes = 1, kEqualityDeletes = 2 };
enum class Status { kExisting = 0, kAdded = 1, kDeleted = 2 };

// The bounds are as ToBytes gives them, and leave out NaN.
struct ColumnMetrics {
  int id = 0;
  std::optional<std::int64_t> size;
  std::optional<std::int64_t> values;  // NULL and NaN among them.
  std::optional<std::int64_t> nulls;
  std::optional<std::int64_t> nans;
  std::optional<std::string> lower;
  std::optional<std::string> upper;
};

// Of data or of deletes.
struct DataFile {
  Content content = Content::kData;
  std::string path;
  std::string format;  // Such as "PARQUET".
  int spec_id = 0;
  std::vector<Value> partition;
  std::int64_t rows = 0;
  std::int64_t size = 0;
  std::vector<ColumnMetrics> metrics;  // In order of id.
  std::vector<std::int64_t> split_offsets;
  std::vector<int> equality_ids;
  std::optional<std::int64_t> sort_order;
  std::string referenced_file;  // If all its position deletes are of one data file.
  // Where a deletion vector lies in its Puffin file.
  std::optional<std::int64_t> content_offset;
  std::optional<std::int64_t> content_size;

  const ColumnMetrics* MetricsOf(int id) const;
};

// What an entry leaves out, it inherits from its manifest as that is read.
struct Entry {
  Status status = Status::kAdded;
  std::optional<SnapshotId> snapshot;
  std::optional<std::int64_t> sequence;       // Of its rows: it decides which deletes apply.
  std::optional<std::int64_t> file_sequence;  // Of the commit that added the file.
  DataFile file;
  std::int32_t ordinal = 0;  // Its place in its manifest.
};

// The range of one partition field in a manifest.
struct FieldSummary {
  bool has_null = false;
  std::optional<bool> has_nan;
  std::optional<std::string> lower;
  std::optional<std::string> upper;
};

struct Manifest {
  std::string path;
  std::int64_t size = 0;
  int spec_id = 0;
  bool has_deletes = false;  // Otherwise it lists data files.
  std::int64_t sequence = 0;
  std::int64_t min_sequence = 0;
  SnapshotId added_by = 0;
  // By Status. Version 1 may leave them out.
  std::array<std::optional<std::int64_t>, 3> files;
  std::array<std::optional<std::int64_t>, 3> rows;
  std::vector<FieldSummary> partitions;

  std::optional<std::int64_t> LiveFiles() const;
};

std::vector<Manifest> ReadManifestList(InputFile& file);
// For a snapshot that names its manifests itself.
Manifest DescribeManifest(InputFile& file, const std::string& path, SnapshotId snapshot);

struct EntryChoice {
  bool with_deleted = false;
  // Saves decoding the rest of the entries that it turns down. Null takes all.
  std::function<bool(const std::vector<Value>&)> partition;
  std::optional<std::set<int>> metrics;  // The ids of the columns whose metrics are wanted, or all.
};

std::vector<Entry> ReadManifest(InputFile& file, const Manifest& manifest,
                                const PartitionSpec& spec, const EntryChoice& choice);

struct EncodedManifest {
  std::string bytes;
  Manifest manifest;  // Without its path.
};

// The entries, of which there are some, have one spec, and are all of data or all of deletes.
// `snapshot` is the one that is being made.
EncodedManifest EncodeManifest(const Metadata& metadata, std::span<const Entry> entries,
                               const Snapshot& snapshot);
std::string EncodeManifestList(std::span<const Manifest> manifests, const Snapshot& snapshot);

}  // namespace skep::iceberg
