// One commit to an Iceberg table: new metadata files, and the catalog's pointer moved to them.
//
// It is a part of a Publication, whose catalog change holds only if the pointer is still the one
// that was read here. So it is atomic with whatever else the statement writes.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "table/commit/publication.h"
#include "table/iceberg/file_tasks.h"

namespace skep::iceberg {

// What one snapshot changes.
struct FileChanges {
  std::string operation = "append";
  std::vector<DataFile> added;
  std::optional<std::int64_t> added_sequence;  // Of their rows, if it is not the snapshot's.
  std::map<std::string, std::set<std::string>> removed;  // Paths, by the path of their manifest.
  bool removes_all = false;
  Properties summary;

  // Of data or of deletes.
  void RemoveIf(const FilePlan& plan, const std::function<bool(const DataFile&)>& goes);
};

// Makes a metadata file durable in a directory, or plans to. Returns its path, whose name may
// differ from the one that was asked for.
using PutFile = std::function<std::string(const std::string& name, std::string_view bytes)>;

// Writes the manifests and the manifest list, and moves the branch. `version` gives the paths.
void AddSnapshot(TableContext& context, const Version& version, Metadata& metadata,
                 const std::string& branch, FileChanges changes, const PutFile& put);

class MetadataCommit {
 public:
  // Reads the table again, since others may have committed after it was opened. The caller holds
  // its publishing lock. One with no id is created.
  MetadataCommit(TableContext& context, Publication& publication, const Table& opened);

  // As it is before this commit.
  const Table& table() const { return table_; }
  const Version& version() const { return VersionOf(table_); }

  // These two are for editing.
  Metadata& metadata() { return metadata_; }
  Table& record() { return record_; }
  void AddSnapshot(const std::string& branch, FileChanges changes);

  // Returns the table as the catalog will have it.
  Table Plan();

 private:
  void CheckNewDirectories();
  std::string Put(const std::string& name, std::string_view bytes);

  TableContext& context_;
  Publication& publication_;
  Table record_;
  const Table table_;
  Metadata metadata_;
};

// Gives a table's description what the catalog holds of an Iceberg table with that metadata.
void DescribeInCatalog(Table& record, const Metadata& metadata, const std::string& metadata_file);

// Throws, with the remedy, unless Skep can write to it.
void CheckMayWrite(const Table& table);
[[noreturn]] void ThrowConflict(const Version& version, std::string_view what);

}  // namespace skep::iceberg
