#include "table/iceberg/rebase.h"

#include <algorithm>

namespace skep::iceberg {
namespace {

std::set<std::string_view> PathsIn(const FilePlan& plan) {
  std::set<std::string_view> paths;
  for (const FileTask& task : plan.tasks) {
    paths.insert(task.file.path);
  }
  for (const DeletePtr& one : plan.deletes) {
    paths.insert(one->file.path);
  }
  return paths;
}

}  // namespace

const Snapshot* HeadOf(const Version& base, const Version& now) {
  const auto& references = now.metadata->references;
  if (const auto found = references.find(base.branch);
      base.branch != kMainBranch && (found == references.end() || !found->second.is_branch)) {
    ThrowConflict(base, "dropped the branch " + base.branch);
  }
  return now.metadata->Head(base.branch);
}

Predicate ScannedPredicate(const Version& version) {
  const std::scoped_lock lock(version.scanned->mutex);
  return {.op = Predicate::Op::kOr, .children = version.scanned->predicates};
}

Rebase::Rebase(TableContext& context, const Version& base, const Version& now,
               std::optional<std::set<std::string>> partitions)
    : context_(context),
      base_(base),
      now_(now),
      head_(HeadOf(base, now)),
      partitions_(std::move(partitions)),
      plan_(Plan(now, head_)) {
  for (const FileTask& task : plan_.tasks) {
    by_path_.emplace(task.file.path, &task);
  }
}

FilePlan Rebase::Plan(const Version& version, const Snapshot* snapshot) const {
  FileChoice choice;
  if (partitions_) {
    choice.partition = [this](const std::string& key) { return partitions_->contains(key); };
  }
  return PlanFiles(context_, version, snapshot, choice);
}

bool Rebase::HasMoved() const {
  return head_ != nullptr && base_.snapshot != nullptr ? head_->id != base_.snapshot->id
                                                       : head_ != base_.snapshot;
}

const FileTask& Rebase::RequireUnchanged(const FileTask& task,
                                         bool allow_new_equality_deletes) const {
  const auto found = by_path_.find(task.file.path);
  if (found == by_path_.end()) {
    ThrowConflict(base_, "replaced " + task.file.path);
  }
  const auto deletes_of = [&](const FileTask& one) {
    std::set<std::string> paths;
    for (const DeletePtr& deletes : one.AllDeletes()) {
      if (!allow_new_equality_deletes || deletes->file.content != Content::kEqualityDeletes ||
          deletes->sequence <= base_.snapshot->sequence) {
        paths.insert(deletes->file.path);
      }
    }
    return paths;
  };
  if (HasMoved() && deletes_of(task) != deletes_of(*found->second)) {
    ThrowConflict(base_, "changed rows of " + task.file.path);
  }
  return *found->second;
}

void Rebase::RequireSameFiles() const {
  if (HasMoved() && PathsIn(Plan(base_, base_.snapshot)) != PathsIn(plan_)) {
    ThrowConflict(base_, "changed what this statement replaces");
  }
}

void Rebase::RequireNoRowsToChoose() const {
  if (!HasMoved()) {
    return;
  }
  if (now_.metadata->schema_id != base_.metadata->schema_id) {
    ThrowConflict(base_, "changed its columns");
  }
  const std::int64_t seen = base_.snapshot != nullptr ? base_.snapshot->sequence : 0;
  for (const FileTask& task : PlanFiles(context_, now_, head_, {ScannedPredicate(base_)}).tasks) {
    const Snapshot* added_by = now_.metadata->FindSnapshot(task.snapshot);
    if (task.file_sequence > seen && (added_by == nullptr || added_by->operation() != "replace")) {
      ThrowConflict(base_, "added rows that this statement might have changed");
    }
  }
}

void Rebase::RequireNoRollback() const {
  if (HasMoved() && base_.snapshot != nullptr &&
      std::ranges::count(now_.metadata->Ancestry(head_), base_.snapshot->id, &Snapshot::id) == 0) {
    ThrowConflict(base_, "rolled it back");
  }
}

}  // namespace skep::iceberg
