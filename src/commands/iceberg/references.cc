// Branches and tags, and the procedures that move them.
#include <algorithm>

#include <fmt/format.h>

#include "base/strings.h"
#include "commands/iceberg/actions.h"
#include "format/iceberg/history.h"
#include "plan/binder.h"
#include "plan/table_versions.h"

namespace skep::iceberg {
namespace {

History HistoryOf(const Statement& statement, MetadataCommit& commit) {
  return {commit.metadata(), commit.version().table, statement.settings.Zone()};
}

void MakeCurrent(Statement& statement, const ast::TableName& name, const VersionRequest& request,
                 bool is_rollback) {
  std::string outcome;
  EditMetadata(statement, name, [&](MetadataCommit& commit) {
    const History history = HistoryOf(statement, commit);
    const SnapshotId id =
        (is_rollback ? history.GetAncestor(request) : history.GetSnapshot(request)).id;
    const Snapshot* before = commit.version().snapshot;
    outcome = fmt::format("{} is at snapshot {}{}.", commit.version().table, id,
                          before != nullptr ? fmt::format(", and was at {}", before->id) : "");
    MoveBranch(commit.metadata(), kMainBranch, id, NextTime(commit.metadata()));
  });
  statement.Inform(outcome);
}

// With one name, it is main that moves.
void FastForward(const History& history, Metadata& metadata,
                 const std::vector<std::string>& names) {
  const std::string& moved = names.size() == 1 ? kMainBranch : names[0];
  const std::string branch =
      moved == kMainBranch ? moved : history.GetReference(moved, /*is_branch=*/true);
  const Snapshot* target = metadata.Head(history.GetReference(names.back()));
  if (const Snapshot* head = metadata.Head(branch);
      head != nullptr && std::ranges::count(metadata.Ancestry(target), head) == 0) {
    throw Error(ErrorCode::kInvalid,
                fmt::format("cannot fast-forward {}, which has snapshots that {} lacks",
                            QuoteString(branch), QuoteString(names.back())));
  }
  MoveBranch(metadata, branch, target->id, NextTime(metadata));
}

void CherryPick(TableContext& context, MetadataCommit& commit, const Snapshot& picked) {
  constexpr const char* kSourceKey = "source-snapshot-id";
  Metadata& metadata = commit.metadata();
  const Snapshot* head = metadata.Head(kMainBranch);
  if (std::ranges::any_of(metadata.Ancestry(head), [&](const Snapshot* one) {
        return one->id == picked.id || one->Count(kSourceKey) == picked.id;
      })) {
    throw Error(ErrorCode::kInvalid,
                fmt::format("{} already has snapshot {}", commit.version().table, picked.id));
  }
  if (head != nullptr ? picked.parent == head->id : !picked.parent) {
    return MoveBranch(metadata, kMainBranch, picked.id, NextTime(metadata));
  }
  if (picked.operation() != "append") {
    throw Error(ErrorCode::kInvalid, fmt::format("cannot cherry-pick snapshot {}, which is no "
                                                 "append and does not follow the current one",
                                                 picked.id));
  }
  std::set<std::string> live;
  for (const FileTask& task : PlanFiles(context, commit.version(), head).tasks) {
    live.insert(task.file.path);
  }
  FileChanges changes{.summary = {{kSourceKey, std::to_string(picked.id)}}};
  for (const Manifest& manifest : ListManifests(context, commit.version(), &picked)) {
    for (Entry& entry : manifest.added_by == picked.id
                            ? ReadEntries(context, commit.version(), manifest)
                            : std::vector<Entry>()) {
      if (entry.status == Status::kAdded && entry.snapshot == picked.id &&
          !live.contains(entry.file.path)) {
        changes.added.push_back(std::move(entry.file));
      }
    }
  }
  commit.AddSnapshot(kMainBranch, std::move(changes));
}

}  // namespace

void Run(Statement& statement, const ast::AlterTable& alter,
         const ast::alter::CreateReference& create) {
  plan::Analyzer analyzer(statement.planning);
  const VersionRequest request = plan::RequestFor(analyzer, create.moment);
  EditMetadata(statement, alter.name, [&](MetadataCommit& commit) {
    Metadata& metadata = commit.metadata();
    const History history = HistoryOf(statement, commit);
    const std::optional<std::string> existing = history.FindReference(create.name);
    if (existing && create.if_not_exists) {
      return;
    }
    if (create.name == kMainBranch ||
        (existing &&
         (!create.replace || metadata.references.at(*existing).is_branch != create.is_branch))) {
      throw Error(ErrorCode::kInvalid,
                  fmt::format("{} already has a branch or tag {}", commit.version().table,
                              QuoteString(create.name)));
    }
    // As in Hive, a branch of a table that has never been written starts with an empty snapshot.
    if (!request.HasMoment() && create.is_branch && metadata.Head(kMainBranch) == nullptr &&
        !existing) {
      commit.AddSnapshot(create.name, {});
    }
    const Snapshot* own = !existing ? metadata.Head(create.name) : nullptr;
    metadata.references[existing.value_or(create.name)] =
        Reference{(own != nullptr ? *own : history.GetSnapshot(request)).id, create.is_branch,
                  create.max_age, create.max_snapshot_age, create.min_snapshots};
  });
}

void Run(Statement& statement, const ast::AlterTable& alter,
         const ast::alter::DropReference& drop) {
  if (drop.name == kMainBranch) {
    throw Error(ErrorCode::kInvalid, "the main branch cannot be dropped");
  }
  EditMetadata(statement, alter.name, [&](MetadataCommit& commit) {
    const History history = HistoryOf(statement, commit);
    if (!drop.if_exists || history.FindReference(drop.name)) {
      commit.metadata().references.erase(history.GetReference(drop.name, drop.is_branch));
    }
  });
}

void Run(Statement& statement, const ast::AlterTable& alter, const ast::alter::Execute& execute) {
  using enum ast::alter::Execute::Procedure;
  plan::Analyzer analyzer(statement.planning);
  const auto request = [&] {
    return plan::RequestFor(analyzer, ast::Moment{/*is_time=*/false, execute.arguments[0]});
  };
  switch (execute.procedure) {
    case kRollback:
      return MakeCurrent(statement, alter.name,
                         plan::RequestForRollback(analyzer, *execute.arguments[0]),
                         /*is_rollback=*/true);
    case kSetCurrentSnapshot:
      return MakeCurrent(statement, alter.name, request(), /*is_rollback=*/false);
    case kFastForward:
      return EditMetadata(statement, alter.name, [&](MetadataCommit& commit) {
        FastForward(HistoryOf(statement, commit), commit.metadata(), execute.branches);
      });
    case kCherryPick:
      return EditMetadata(statement, alter.name, [&](MetadataCommit& commit) {
        CherryPick(statement.tables, commit, HistoryOf(statement, commit).GetSnapshot(request()));
      });
    case kExpireSnapshots:
      return RunExpiry(statement, alter.name, execute);
    case kDeleteOrphans:
      return RunOrphanDeletion(statement, alter.name, execute);
  }
}

}  // namespace skep::iceberg
