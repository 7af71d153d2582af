// Calls that add, alter, rename and drop partitions.

#include <algorithm>

#include "base/process.h"
#include "base/transformed.h"
#include "ddl/drop_rules.h"
#include "ddl/partition_rules.h"
#include "ddl/stale_buckets.h"
#include "ddl/table_definition.h"
#include "fs/paths.h"
#include "layout/partition_name.h"
#include "metastore/thrift/descriptions.h"
#include "metastore/thrift/faults.h"
#include "model/capabilities.h"
#include "plan/plan.h"
#include "server/metastore/client_edits.h"
#include "server/metastore/methods.h"
#include "server/metastore/partition_lookup.h"
#include "table/acid/adoption.h"
#include "table/commit/placement.h"

namespace skep::hms {
namespace {

using WirePartitions = std::vector<TPartition>;

// Transactional files that a partition's new location holds. A client that writes to a new
// partition adds it afterwards, so those with write ids that the table has given out are no news.
class StrangeFiles {
 public:
  StrangeFiles(MetastoreCall& call, const Table& table) : call_(call), table_(table) {}

  void LookIn(const std::string& location) {
    call_.RequireAllowed(location);
    Statement& statement = call_.statement();
    if (OwnsFiles(table_)) {
      CheckMayOwn(statement.tables, location);
    }
    const std::vector<acid::Directory> found = FindAcidDirectories(statement.fs, location);
    if (found.empty()) {
      return;
    }
    const bool is_inside =
        CapabilitiesOf(table_).has_snapshots && IsWithin(location, table_.location);
    const acid::WriteId given =
        is_inside ? statement.tables.transactions.CurrentWrites(table_.id).high_water
                  : acid::kNoWrite;
    if (!is_inside ||
        std::ranges::any_of(found, [&](const auto& one) { return one.name.last > given; })) {
      found_.insert(found_.end(), found.begin(), found.end());
    }
  }

  void Plan(Publication& publication) {
    if (!found_.empty()) {
      PlanFoundFiles(call_.statement(), publication, call_.LockTable(table_, LockMode::kExclusive),
                     found_, /*is_ours=*/false);
    }
  }

 private:
  MetastoreCall& call_;
  const Table& table_;
  std::vector<acid::Directory> found_;
};

// Returns those that it added.
WirePartitions AddPartitions(MetastoreCall& call, Text database, Text name,
                             const WirePartitions& wires, bool if_not_exists) {
  Table table = call.GetTable(database, name);
  RequireTable(table, "add a partition to");
  std::vector<Partition> partitions = ReadPartitions(table, wires);
  table = call.LockTable(table, LockMode::kPublish, Transformed(partitions, &Partition::name));
  Publication publication(call.statement().tables);
  StrangeFiles strange(call, table);
  std::set<std::string> keys;
  std::vector<Partition> added;
  for (Partition& partition : partitions) {
    if (!keys.insert(PartitionKey(table.partition_columns, partition.name)).second ||
        call.catalog().FindPartition(table, partition.name)) {
      if (if_not_exists) {
        continue;
      }
      throw FaultError(Fault::kAlreadyExists, PartitionExists(table, partition.name).what());
    }
    if (partition.location.empty()) {
      CheckPartitionNameLength(partition.name);
      partition.location = PlaceAddedPartition(call.statement().tables, table, partition.name);
    }
    strange.LookIn(partition.location);
    partition.created = NowSeconds();
    partition.statistics =
        CheckedStatistics(call, table, partition.location, partition.statistics, {});
    PlanAddPartition(call.statement(), publication, table, partition, /*is_read_only=*/false);
    added.push_back(std::move(partition));
  }
  strange.Plan(publication);
  publication.Commit();
  return DescribePartitions(table, std::move(added));
}

WirePartitions AddToOwnTable(MetastoreCall& call, const WirePartitions& wires) {
  const auto table_of = [](const TPartition& one) {
    return TableNameOf(one.dbName, one.tableName);
  };
  for (const TPartition& wire : wires) {
    if (table_of(wire) != table_of(wires[0])) {
      throw Error(ErrorCode::kMetastore, "the partitions to add belong to different tables");
    }
  }
  return wires.empty() ? wires
                       : AddPartitions(call, wires[0].dbName, wires[0].tableName, wires, false);
}

void AlterPartitions(MetastoreCall& call, Text database, Text name, const WirePartitions& wires) {
  Table table = call.GetTable(database, name);
  std::vector<Partition> partitions = ReadPartitions(table, wires);
  // Mostly only the statistics change, which need not wait for readers and writers.
  const bool redefines = std::ranges::any_of(partitions, [&](const Partition& partition) {
    const Partition before = GetNamedPartition(call, table, partition.name);
    return *before.storage != *partition.storage || before.location != partition.location;
  });
  table = call.LockTable(table, redefines ? LockMode::kExclusive : LockMode::kPublish,
                         Transformed(partitions, &Partition::name));
  Statement& statement = call.statement();
  Publication publication(statement.tables);
  StrangeFiles strange(call, table);
  for (Partition& partition : partitions) {
    const Partition before = GetNamedPartition(call, table, partition.name);
    partition.name = before.name;
    partition.created = before.created;
    partition.location = partition.location.empty() ? before.location : partition.location;
    if (partition.location != before.location) {
      strange.LookIn(partition.location);
    }
    CheckBucketColumns(*partition.storage);
    MarkStaleBuckets(statement, PartitionAsTable(table, before), PartitionAsTable(table, partition),
                     partition);
    KeepColumnStatistics(*partition.storage, before.properties, partition.properties);
    partition.statistics =
        CheckedStatistics(call, table, partition.location, partition.statistics, before.statistics);
    publication.Change(MakePutPartition(table, std::move(partition)));
  }
  strange.Plan(publication);
  publication.Commit();
}

void RenamePartition(MetastoreCall& call, Text database, Text name, const Strings& values,
                     const TPartition& wire) {
  const Table table = call.LockTable(call.GetTable(database, name), LockMode::kExclusive);
  const std::string new_name = PartitionNameOf(table, wire.values);
  CheckPartitionNameLength(new_name);
  Publication publication(call.statement().tables);
  Partition old = GetNamedPartition(call, table, PartitionNameOf(table, values));
  // As in Hive, a client may have moved the directory itself. Skep does so as a client.
  const std::string moved = JoinPath(table.location, new_name);
  if (ReadPartitions(table, {&wire, 1}).at(0).location == moved &&
      !call.statement().fs.Stat(old.location)) {
    StrangeFiles strange(call, table);
    strange.LookIn(moved);
    strange.Plan(publication);
    old.location = moved;
  }
  PlanRenamePartition(call.statement(), publication, table, old, new_name);
  publication.Commit();
}

// Returns those that it dropped.
WirePartitions RemovePartitions(MetastoreCall& call, const Table& found, Strings names,
                                bool delete_data, bool if_exists, const TEnvironment& environment) {
  for (std::string& name : names) {
    name = CheckedPartitionName(found, name);
  }
  call.Acquire(RemovalLocks(found, names));
  const Table table = call.LockTable(found, LockMode::kExclusive, {});
  for (const std::string& name : if_exists ? Strings() : names) {
    GetNamedPartition(call, table, name);  // Throws if it is missing.
  }
  const std::vector<Partition> partitions = FindNamedPartitions(call, table, names);
  Publication publication(call.statement().tables);
  publication.notes().purges = AsksToPurge(environment);
  if (delete_data) {
    PlanDropPartitions(call.statement(), publication, table, partitions);
  } else {
    for (const Partition& partition : partitions) {
      publication.Change(DropPartition{table.name, partition.name});
    }
  }
  publication.Commit();
  return DescribePartitions(table, partitions);
}

bool RemoveByName(MetastoreCall& call, Text database, Text name, Text partition, bool delete_data,
                  const TEnvironment& environment) {
  RemovePartitions(call, call.GetTable(database, name), {partition}, delete_data, false,
                   environment);
  return true;
}

bool RemoveByValues(MetastoreCall& call, Text database, Text name, const Strings& values,
                    bool delete_data, const TEnvironment& environment) {
  return RemoveByName(call, database, name, PartitionNameOf(call.GetTable(database, name), values),
                      delete_data, environment);
}

}  // namespace

void AddPartitionChanges(Methods& methods) {
  methods.Add(
      "add_partition add_partition_with_environment_context",
      [](MetastoreCall& call, const TPartition& one) { return AddToOwnTable(call, {one}).at(0); });
  methods.Add("add_partitions", [](MetastoreCall& call, const WirePartitions& partitions) {
    return static_cast<std::int32_t>(AddToOwnTable(call, partitions).size());
  });
  methods.Add("add_partitions_req", [](MetastoreCall& call, const TAddPartitionsRequest& request) {
    const WirePartitions added =
        AddPartitions(call, request.dbName, request.tblName, request.parts, request.ifNotExists);
    return Wrap(request.needResult ? added : WirePartitions());
  });

  methods.Add("alter_partition alter_partition_with_environment_context",
              [](MetastoreCall& call, Text database, Text name, const TPartition& partition) {
                AlterPartitions(call, database, name, {partition});
              });
  methods.Add("alter_partitions alter_partitions_with_environment_context", AlterPartitions);
  methods.Add("alter_partitions_req",
              [](MetastoreCall& call, const TAlterPartitionsRequest& request) {
                AlterPartitions(call, request.dbName, request.tableName, request.partitions);
                return Nothing();
              });
  methods.Add("rename_partition", RenamePartition);
  methods.Add(
      "rename_partition_req", [](MetastoreCall& call, const TRenamePartitionRequest& request) {
        RenamePartition(call, request.dbName, request.tableName, request.partVals, request.newPart);
        return Nothing();
      });

  methods.Add("drop_partition drop_partition_with_environment_context", RemoveByValues);
  methods.Add("drop_partition_by_name drop_partition_by_name_with_environment_context",
              RemoveByName);
  methods.Add("drop_partition_req", [](MetastoreCall& call, const TDropPartitionRequest& request) {
    return request.__isset.partName
               ? RemoveByName(call, request.dbName, request.tblName, request.partName,
                              request.deleteData, request.environmentContext)
               : RemoveByValues(call, request.dbName, request.tblName, request.partVals,
                                request.deleteData, request.environmentContext);
  });
  methods.Add("drop_partitions_req",
              [](MetastoreCall& call, const TDropPartitionsRequest& request) {
                if (!request.parts.__isset.names) {
                  throw Error(ErrorCode::kUnsupported,
                              "partitions cannot be dropped by an expression that is a Java object",
                              "Run the ALTER TABLE ... DROP PARTITION in Skep.");
                }
                const WirePartitions dropped = RemovePartitions(
                    call, call.GetTable(request.dbName, request.tblName), request.parts.names,
                    request.deleteData, request.ifExists, request.environmentContext);
                return Wrap(request.needResult ? dropped : WirePartitions());
              });
}

}  // namespace skep::hms
