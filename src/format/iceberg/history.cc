#include "format/iceberg/history.h"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "base/process.h"
#include "base/strings.h"
#include "base/transformed.h"
#include "skep/error.h"
#include "types/value_text.h"

namespace skep::iceberg {
namespace {

// By Iceberg's rules for retention. References that are too old are removed.
std::set<SnapshotId> RetainedSnapshots(Metadata& metadata, const Expiry& expiry) {
  constexpr std::int64_t kFiveDays = 5 * 24 * 3600 * 1000;
  const std::int64_t now = NowMillis();
  const std::int64_t usual_cutoff = expiry.older_than.value_or(
      expiry.keep_last ? INT64_MAX
                       : now - metadata.Number("history.expire.max-snapshot-age-ms", kFiveDays));
  const std::int64_t usual_count =
      expiry.keep_last.value_or(metadata.Number("history.expire.min-snapshots-to-keep", 1));
  const std::int64_t usual_age = metadata.Number("history.expire.max-ref-age-ms", INT64_MAX);
  std::erase_if(metadata.references, [&](const auto& named) {
    const auto& [name, reference] = named;
    return name != kMainBranch &&
           now - metadata.Head(name)->time > reference.max_age.value_or(usual_age);
  });
  std::set<SnapshotId> retained;
  std::set<SnapshotId> on_branches;
  for (const auto& [name, reference] : metadata.references) {
    retained.insert(reference.snapshot);
    const std::int64_t cutoff =
        reference.max_snapshot_age ? now - *reference.max_snapshot_age : usual_cutoff;
    std::int64_t count = 0;
    for (const Snapshot* one :
         metadata.Ancestry(reference.is_branch ? metadata.Head(name) : nullptr)) {
      on_branches.insert(one->id);
      if (count++ < reference.min_snapshots.value_or(usual_count) || one->time >= cutoff) {
        retained.insert(one->id);
      }
    }
  }
  for (const auto& [id, snapshot] : metadata.snapshots) {
    if (!on_branches.contains(id) && snapshot.time >= usual_cutoff) {
      retained.insert(id);
    }
  }
  return retained;
}

std::set<SnapshotId> SnapshotsNotNamed(const Metadata& metadata, const Expiry& expiry) {
  std::set<SnapshotId> retained;
  for (const auto& [name, reference] : metadata.references) {
    if (expiry.ids.contains(reference.snapshot)) {
      throw Error(ErrorCode::kInvalid, fmt::format("cannot expire snapshot {}, to which {} points",
                                                   reference.snapshot, QuoteString(name)));
    }
    retained.insert(reference.snapshot);
  }
  for (const auto& [id, snapshot] : metadata.snapshots) {
    const bool is_between = expiry.between && snapshot.time >= expiry.between->first &&
                            snapshot.time <= expiry.between->second;
    if (!is_between && !expiry.ids.contains(id)) {
      retained.insert(id);
    }
  }
  return retained;
}

}  // namespace

std::optional<std::string> History::FindReference(const std::string& name) const {
  std::optional<std::string> found;
  for (const auto& [known, reference] : metadata_.references) {
    found = known == name || (!found && EqualsIgnoreCase(known, name)) ? known : found;
  }
  return found;
}

std::string History::GetReference(const std::string& name, std::optional<bool> is_branch) const {
  const std::optional<std::string> found = FindReference(name);
  if (!found || (is_branch && metadata_.references.at(*found).is_branch != *is_branch)) {
    throw Error(ErrorCode::kInvalid,
                fmt::format("{} has no {} {}", table_,
                            is_branch ? (*is_branch ? "branch" : "tag") : "branch or tag",
                            QuoteString(name)),
                fmt::format("SELECT * FROM {}.refs lists them.", table_));
  }
  return *found;
}

const Snapshot& History::GetSnapshot(const VersionRequest& request) const {
  std::optional<SnapshotId> id = request.id;
  if (request.time) {
    for (const auto& [time, current] : metadata_.snapshot_log) {
      id = time <= *request.time ? current : id;
    }
    if (!id) {
      RefuseTime(*request.time, metadata_.snapshot_log.empty()
                                    ? std::nullopt
                                    : std::optional(metadata_.snapshot_log[0].first));
    }
  } else if (request.reference) {
    // An id may come in quotes.
    const std::optional<std::int64_t> number = ParseInt64(*request.reference);
    id = number && !FindReference(*request.reference)
             ? number
             : metadata_.Head(GetReference(*request.reference))->id;
  }
  const Snapshot* snapshot = id ? metadata_.FindSnapshot(id) : metadata_.Head(kMainBranch);
  if (snapshot == nullptr) {
    throw Error(
        ErrorCode::kInvalid,
        id ? fmt::format("{} has no snapshot {}", table_, *id) : table_ + " has no snapshot yet",
        fmt::format("SELECT * FROM {}.snapshots lists those that have not expired.", table_));
  }
  return *snapshot;
}

const Snapshot& History::GetAncestor(const VersionRequest& request) const {
  const std::vector<const Snapshot*> line = metadata_.Ancestry(&GetSnapshot({}));
  if (request.time) {
    const auto found =
        std::ranges::find_if(line, [&](const Snapshot* one) { return one->time <= *request.time; });
    if (found == line.end()) {
      RefuseTime(*request.time, line.back()->time);
    }
    return **found;
  }
  const Snapshot& snapshot = GetSnapshot(request);
  if (std::ranges::count(line, &snapshot) == 0) {
    throw Error(
        ErrorCode::kInvalid,
        fmt::format("snapshot {} is not an ancestor of the current one of {}", snapshot.id, table_),
        "EXECUTE SET_CURRENT_SNAPSHOT takes any snapshot.");
  }
  return snapshot;
}

void History::RefuseTime(std::int64_t time, std::optional<std::int64_t> earliest) const {
  const auto show = [&](std::int64_t millis) {
    return DisplayText(Value::Integer(zone_.ToWallClock(Int128{millis} * 1'000'000)),
                       TypeKind::kTimestamp);
  };
  throw Error(ErrorCode::kInvalid,
              fmt::format("{} has no snapshot as old as {}", table_, show(time)),
              earliest ? fmt::format("Its history starts at {}.", show(*earliest)) : "");
}

std::int64_t NextTime(const Metadata& metadata) {
  const std::int64_t logged =
      metadata.snapshot_log.empty() ? 0 : metadata.snapshot_log.back().first;
  return std::max({NowMillis(), metadata.last_updated, logged + 1});
}

void MoveBranch(Metadata& metadata, const std::string& branch, SnapshotId snapshot,
                std::int64_t time) {
  if (std::exchange(metadata.references[branch].snapshot, snapshot) != snapshot &&
      branch == kMainBranch) {
    metadata.snapshot_log.emplace_back(time, snapshot);
  }
}

void ExpireSnapshots(Metadata& metadata, const Expiry& expiry) {
  const std::set<SnapshotId> retained = expiry.between || !expiry.ids.empty()
                                            ? SnapshotsNotNamed(metadata, expiry)
                                            : RetainedSnapshots(metadata, expiry);
  std::erase_if(metadata.snapshots, [&](const auto& one) { return !retained.contains(one.first); });
  std::erase_if(metadata.statistics_files,
                [&](const auto& one) { return !retained.contains(one.first); });
  // A gap in the log would have time travel show an earlier state for the one that is gone.
  auto& log = metadata.snapshot_log;
  const auto last_gone = std::ranges::find_if(log | std::views::reverse, [&](const auto& entry) {
    return !retained.contains(entry.second);
  });
  log.erase(log.begin(), last_gone.base());
}

}  // namespace skep::iceberg
