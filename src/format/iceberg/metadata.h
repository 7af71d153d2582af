// An Iceberg table's metadata file. Paths are as it spells them, and times are in milliseconds
// since 1970.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "format/iceberg/partition_spec.h"
#include "format/iceberg/schema.h"
#include "fs/file_system.h"
#include "settings/settings.h"

namespace skep::iceberg {

inline constexpr const char* kMainBranch = "main";
inline constexpr const char* kNameMappingProperty = "schema.name-mapping.default";
inline constexpr int kWrittenVersion = 2;

using SnapshotId = std::int64_t;

struct Snapshot {
  SnapshotId id = 0;
  std::optional<SnapshotId> parent;
  std::int64_t sequence = 0;
  std::int64_t time = 0;
  std::string manifest_list;
  std::vector<std::string> manifests;  // In its place, in the oldest tables.
  Properties summary;
  std::optional<int> schema_id;

  std::string operation() const { return FindProperty(summary, "operation").value_or(""); }
  std::optional<std::int64_t> Count(std::string_view key) const;
};

// A branch or a tag, with the rules for expiring it and its snapshots.
struct Reference {
  SnapshotId snapshot = 0;
  bool is_branch = true;
  std::optional<std::int64_t> max_age;
  std::optional<std::int64_t> max_snapshot_age;
  std::optional<std::int64_t> min_snapshots;
};

struct Metadata {
  int format_version = kWrittenVersion;
  std::string uuid;
  std::string location;
  std::int64_t last_sequence = 0;
  std::int64_t last_updated = 0;
  int last_column_id = 0;
  int last_partition_id = kFirstPartitionFieldId - 1;
  std::vector<Schema> schemas;
  int schema_id = 0;
  std::vector<PartitionSpec> specs;
  int spec_id = 0;
  Properties properties;
  std::map<SnapshotId, Snapshot> snapshots;
  std::map<std::string, Reference> references;  // Without main, the table is empty.
  std::vector<std::pair<std::int64_t, SnapshotId>> snapshot_log;  // When each became main's.
  std::vector<std::pair<std::int64_t, std::string>> metadata_log;

  // The members that Skep only passes on, as JSON, and what it needs to know of them.
  std::string others = "{}";
  std::set<int> sorted_by;  // The ids of columns.
  std::multimap<SnapshotId, std::string> statistics_files;

  // These throw kCorruptFile if there is none.
  const Schema& SchemaById(int id) const;
  const PartitionSpec& SpecById(int id) const;
  const Schema& schema() const { return SchemaById(schema_id); }
  const PartitionSpec& spec() const { return SpecById(spec_id); }

  // These two return null if there is none.
  const Snapshot* FindSnapshot(std::optional<SnapshotId> id) const;
  const Snapshot* Head(const std::string& reference) const;
  // The snapshot, its parent and so on, as far as they have not expired.
  std::vector<const Snapshot*> Ancestry(const Snapshot* snapshot) const;

  // In the current schema, or else in the last that had it.
  std::optional<FieldPlace> FindInAnySchema(int id) const;
  // Gives the specs' fields their types. Needed after a change to the schemas or the specs.
  void BindSpecs();

  std::optional<std::vector<MappedName>> NameMapping() const;
  void SetNameMapping(const std::vector<MappedName>& mapping);
  // Throws if the property is not a whole number.
  std::int64_t Number(std::string_view property, std::int64_t otherwise) const;
};

// It may be compressed with gzip.
Metadata ReadMetadata(InputFile& file);
std::string EncodeMetadata(const Metadata& metadata);

}  // namespace skep::iceberg
