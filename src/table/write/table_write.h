// All that one statement writes to one table.

#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "table/commit/publication.h"
#include "table/row_sink.h"
#include "table/write/write_spec.h"

namespace skep {

// Takes the rows of one query, and writes them to staged files.
class StagingSink : public RowSink {
 public:
  // Called once every local sink has been flushed.
  virtual std::vector<WrittenPartition> Finish() = 0;
};

// Each table format has a subclass. What is added appears when the publication commits.
class TableWrite {
 public:
  TableWrite(TableContext& context, Publication& publication, Table table)
      : context_(context), publication_(publication), table_(std::move(table)) {}
  virtual ~TableWrite() = default;

  const Table& table() const { return table_; }

  virtual std::unique_ptr<StagingSink> NewSink(const WriteSpec& spec) = 0;
  // For rows as in model/row_change.h, if the table can change its rows. If some are updated,
  // `assigned` has the columns that get new values in all of them. The others are copied.
  virtual std::unique_ptr<StagingSink> NewChangeSink(
      const WriteSpec& spec, const std::optional<std::set<std::string>>& assigned);
  // The directory, as PlaceIn takes it, for files that are staged without a sink.
  virtual std::string VersionDirectory(bool /*overwrite*/) const { return {}; }

  // Throws if a partition would be both overwritten and written again.
  void Add(WrittenPartition written);
  // Has the commit delete these files from a partition that has been added to.
  void Replace(const Partition& partition, const Listing& files);

  // In a job, each task has a write of its own, whose id and files the job's write takes on.
  // Several tasks may then overwrite one partition.
  virtual acid::WriteId id() const { return {}; }
  virtual void CommitWithTask(acid::WriteId /*task*/) {}
  void AddFromTask(WrittenPartition written);

  // These two tell what has been added.
  std::vector<WrittenPartition> Written() const;
  std::vector<std::string> PartitionNames() const;

  // Does the slow part of the commit, before any lock keeps readers out.
  virtual void PrepareCommit() = 0;
  // Plans the renames and catalog changes, and returns the partitions as they will be. The caller
  // holds publishing locks on them.
  virtual std::vector<Partition> PlanCommit() = 0;

 protected:
  TableContext& context_;
  Publication& publication_;
  const Table table_;
  // By partition key, with an entry for each directory that gets files.
  std::map<std::string, std::vector<WrittenPartition>> written_;

 private:
  std::vector<WrittenPartition>& WrittenTo(const Partition& partition);
};

std::int64_t CountRows(const WrittenPartition& written);

}  // namespace skep
