#include "table/iceberg/iceberg_write.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/strings.h"
#include "table/iceberg/rebase.h"
#include "table/iceberg/row_removal.h"
#include "table/write/change_router.h"

namespace skep::iceberg {
namespace {

using PartitionKeys = std::set<std::string>;

// What the statement does to one branch.
struct BranchWrite {
  std::shared_ptr<const Version> base;
  std::vector<DataFile> added;
  PartitionKeys written;
  PartitionKeys overwritten;
  bool overwrites_all = false;
  std::optional<RowRemoval> removal;
  bool is_serializable = false;
};

// The value of write.<command>.<name>, which is `usual` or else `other`.
bool HasUsualMode(const Version& version, const std::string& command, std::string_view name,
                  std::string_view usual, std::string_view other) {
  const std::string key = fmt::format("write.{}.{}", command, name);
  const std::string mode =
      ToLower(FindProperty(version.metadata->properties, key).value_or(std::string(usual)));
  if (mode != usual && mode != other) {
    throw Error(ErrorCode::kInvalid,
                fmt::format("{} must be {} or {}, not {}", key, usual, other, QuoteString(mode)));
  }
  return mode == usual;
}

// Replacing only the partitions that are written would leave rows that the user meant to replace.
void CheckMayOverwrite(TableContext& context, const Version& version) {
  const PartitionSpec& spec = version.metadata->spec();
  const bool has_buckets = std::ranges::any_of(spec.fields, [](const PartitionField& field) {
    return field.transform.kind == Transform::Kind::kBucket;
  });
  for (const Manifest& manifest :
       ListManifests(context, version, spec.IsPartitioned() ? version.snapshot : nullptr)) {
    if (!manifest.has_deletes && manifest.LiveFiles() != 0 &&
        (has_buckets || manifest.spec_id != spec.id)) {
      throw Error(ErrorCode::kInvalid,
                  fmt::format("cannot overwrite partitions of {}, {}", version.table,
                              has_buckets ? "which is partitioned by bucket()"
                                          : "some of whose files have an older partition spec"),
                  has_buckets ? "DELETE the rows or TRUNCATE the table, and then INSERT INTO it."
                              : "OPTIMIZE TABLE ... REWRITE DATA brings them up to date.");
    }
  }
}

// The partition that a PARTITION clause names, if it has a value for every field.
std::optional<std::string> StaticPartition(const Version& version, const WriteSpec& spec) {
  std::vector<Value> values;
  for (const PartitionField& field : version.metadata->spec().fields) {
    const auto given = std::ranges::find(
        spec.static_columns, field.source_id,
        [&](const auto& column) { return version.schema->row.members[column.first].id; });
    if (given == spec.static_columns.end()) {
      return std::nullopt;
    }
    values.push_back(Apply(field.transform, given->second, field.source_type));
  }
  return PartitionKey(version.metadata->spec(), values);
}

class InsertSink final : public StagingSink {
 public:
  InsertSink(TableContext& context, Publication& publication, const WriteSpec& spec,
             BranchWrite& write)
      : spec_(spec), write_(write), rows_(context, publication, spec.table) {}

  std::unique_ptr<LocalSink> NewLocalSink() override { return rows_.NewLocalSink(); }

  std::vector<WrittenPartition> Finish() override {
    const Version& version = *write_.base;
    PartitionKeys keys;
    for (DataFile& file : rows_.Finish()) {
      keys.insert(PartitionKeyOf(version, file));
      write_.added.push_back(std::move(file));
    }
    if (const auto named = StaticPartition(version, spec_); named && spec_.overwrite) {
      keys.insert(*named);
    }
    for (const std::string& key : keys) {
      if (!write_.written.insert(key).second &&
          (spec_.overwrite || write_.overwritten.contains(key))) {
        throw Error(
            ErrorCode::kInvalid,
            "the statement both overwrites and writes again a partition of " + version.table,
            "Combine the two queries with UNION ALL.");
      }
    }
    if (spec_.overwrite) {
      write_.overwritten.merge(keys);
      write_.overwrites_all = !version.metadata->spec().IsPartitioned();
    }
    return {{WholeTable(spec_.table)}};
  }

 private:
  const WriteSpec spec_;
  BranchWrite& write_;
  DataSink rows_;
};

class ChangeSink final : public StagingSink {
 public:
  ChangeSink(TableContext& context, Publication& publication, const WriteSpec& spec,
             BranchWrite& write)
      : context_(context),
        publication_(publication),
        table_(spec.table),
        write_(write),
        copies_on_write_(
            HasUsualMode(*write.base, spec.command, "mode", "copy-on-write", "merge-on-read")),
        rows_(context, publication, table_),
        router_(context, table_.name, rows_) {
    write.is_serializable =
        HasUsualMode(*write.base, spec.command, "isolation-level", "serializable", "snapshot");
  }

  std::unique_ptr<LocalSink> NewLocalSink() override { return router_.NewLocalSink(); }

  std::vector<WrittenPartition> Finish() override {
    write_.removal = RemoveRows(context_, publication_, *write_.base, router_.TakeChanged()[""],
                                copies_on_write_, rows_);
    write_.added = rows_.Finish();
    return {{WholeTable(table_)}};
  }

 private:
  TableContext& context_;
  Publication& publication_;
  const Table table_;
  BranchWrite& write_;
  const bool copies_on_write_;
  DataSink rows_;
  ChangeRouter router_;
};

class IcebergWrite final : public TableWrite {
 public:
  using TableWrite::TableWrite;

  std::unique_ptr<StagingSink> NewSink(const WriteSpec& spec) override {
    BranchWrite& write = WriteTo(spec.table);
    if (spec.overwrite) {
      CheckMayOverwrite(context_, *write.base);
    }
    return std::make_unique<InsertSink>(context_, publication_, spec, write);
  }

  std::unique_ptr<StagingSink> NewChangeSink(
      const WriteSpec& spec, const std::optional<std::set<std::string>>& /*assigned*/) override {
    return std::make_unique<ChangeSink>(context_, publication_, spec, WriteTo(spec.table));
  }

  void PrepareCommit() override {}

  std::vector<Partition> PlanCommit() override {
    MetadataCommit commit(context_, publication_, table_);
    bool has_changed = table_.id == TableId{};
    for (auto& [branch, write] : branches_) {
      FileChanges changes = Rebased(write, commit.version());
      if (!changes.added.empty() || !changes.removed.empty()) {
        commit.AddSnapshot(branch, std::move(changes));
        has_changed = true;
      }
    }
    if (!has_changed) {
      return {};
    }
    const Table record = commit.Plan();
    return branches_.contains(kMainBranch) ? std::vector{WholeTable(record)}
                                           : std::vector<Partition>();
  }

 private:
  BranchWrite& WriteTo(const Table& table) {
    CheckMayWrite(table);
    BranchWrite& write = branches_[VersionOf(table).branch];
    write.base = SharedVersionOf(table);
    return write;
  }

  // An append holds on any snapshot.
  FileChanges Rebased(BranchWrite& write, const Version& now) {
    FileChanges changes{.added = std::move(write.added)};
    HeadOf(*write.base, now);
    if (write.removal) {
      AddRemoval(changes, write, now);
    } else if (write.overwrites_all || !write.overwritten.empty()) {
      AddOverwrite(changes, write, now);
    }
    return changes;
  }

  void AddOverwrite(FileChanges& changes, const BranchWrite& write, const Version& now) {
    if (now.metadata->spec_id != write.base->metadata->spec_id) {
      ThrowConflict(now, "changed its partition spec");
    }
    const Rebase rebase(context_, *write.base, now,
                        write.overwrites_all ? std::nullopt : std::optional(write.overwritten));
    rebase.RequireSameFiles();
    changes.operation = "overwrite";
    changes.summary["replace-partitions"] = "true";
    changes.RemoveIf(rebase.plan(), [&](const DataFile& file) {
      return write.overwrites_all || write.overwritten.contains(PartitionKeyOf(now, file));
    });
  }

  void AddRemoval(FileChanges& changes, BranchWrite& write, const Version& now) {
    RowRemoval& removal = *write.removal;
    if (removal.touched.empty() && changes.added.empty()) {
      return;
    }
    PartitionKeys partitions;
    for (const FileTask& task : removal.touched) {
      partitions.insert(PartitionKeyOf(*write.base, task.file));
    }
    const Rebase rebase(context_, *write.base, now, std::move(partitions));
    rebase.RequireNoRollback();
    if (write.is_serializable) {
      rebase.RequireNoRowsToChoose();
    }
    for (const FileTask& task : removal.touched) {
      rebase.RequireUnchanged(task);
    }
    changes.RemoveIf(rebase.plan(),
                     [&](const DataFile& file) { return removal.dropped.contains(file.path); });
    changes.operation =
        removal.touched.empty() ? "append" : (changes.added.empty() ? "delete" : "overwrite");
    std::ranges::move(removal.delete_files, std::back_inserter(changes.added));
  }

  std::map<std::string, BranchWrite> branches_;
};

}  // namespace

std::unique_ptr<TableWrite> BeginIcebergWrite(TableContext& context, Publication& publication,
                                              const Table& table) {
  return std::make_unique<IcebergWrite>(context, publication, table);
}

}  // namespace skep::iceberg
