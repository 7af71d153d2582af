// What a write is asked to do, where its files go, and what it has made.

#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "layout/partition_name.h"
#include "table/commit/publication.h"

namespace skep {

struct WriteSpec {
  Table table;
  std::vector<std::string> static_values;  // Of the leading partition columns.
  std::vector<Type> dynamic_types;         // Of the values that name the other partition columns.
  bool overwrite = false;
  bool distributed = false;  // The query has DISTRIBUTE BY.
  bool numbered = false;  // Batches end with an INT: which of its partition's files a row is for.
  bool for_task = false;  // It is a part of a job, whose own write does any overwriting.
  // For a table with metadata of its own, whose batches have every column.
  std::map<std::size_t, Value> static_columns;  // Those that the PARTITION clause sets, by index.
  std::string command;  // "update", "delete" or "merge", if it changes rows.

  // The partition, or the directory of partitions, that the write stays within.
  std::string Scope() const { return FormatPartitionName(table.partition_columns, static_values); }
};

struct WrittenPartition {
  Partition partition;
  bool overwrite = false;
  std::vector<StagedFile> files;
  std::set<std::string> replaced;  // Without `overwrite`: the paths of files that these stand for.
  std::string version_directory;   // As for PlaceIn.
  bool deletes = false;            // The files say which rows are deleted.
  bool is_defined = false;         // `partition` is new, with a place and storage of its own.
};

// The partition `name` as a write should leave it: the one that exists, however it is spelled, or
// a new one.
Partition PartitionToWrite(TableContext& context, const Table& table, const std::string& name,
                           bool overwrite);

// For new files in a partition. A table that keeps versions puts each write's in a new directory
// there, such as "delta_0000007_0000007_0000".
FilePlace PlaceIn(const Table& table, const Partition& partition,
                  std::string_view version_directory = {});

// Returns the table as it is now: others may have written to it since the statement began. If it
// has no id yet, plans its creation as far as recording its partitions does not.
Table StartTableChanges(TableContext& context, Publication& publication, const Table& table);

}  // namespace skep
