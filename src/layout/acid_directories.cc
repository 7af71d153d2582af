#include "layout/acid_directories.h"

#include <algorithm>
#include <tuple>

#include <fmt/format.h>

#include "skep/error.h"

namespace skep::acid {
namespace {

// Wider ranges come before those that they cover, and of two runs of one compaction the later.
auto SortKey(const Directory& directory) {
  const DirectoryName& name = directory.name;
  return std::tuple(name.first, ~Number(name.last), name.statement, name.kind,
                    ~name.visibility.value_or(0));
}

bool SameWrites(const DirectoryName& left, const DirectoryName& right) {
  return left.first == right.first && left.last == right.last && left.statement == right.statement;
}

bool OnlyAborted(const DirectoryName& name, const Snapshot& snapshot) {
  return name.last <= snapshot.Settled() && !snapshot.SeesAny(name.first, name.last);
}

void SelectDeltas(std::vector<Directory> deltas, const Snapshot& snapshot, Selection& selection) {
  WriteId covered = selection.base ? std::max(selection.base->name.last, kNoWrite) : kNoWrite;
  bool statements_follow = false;
  for (Directory& delta : deltas) {
    const DirectoryName& name = delta.name;
    const DirectoryName* previous =
        selection.deltas.empty() ? nullptr : &selection.deltas.back().name;
    const bool twin = previous != nullptr && SameWrites(*previous, name);
    if (name.last > covered && snapshot.SeesAny(std::max(name.first, covered + 1), name.last)) {
      covered = name.last;
      statements_follow = name.statement.has_value();
    } else if (twin ? previous->kind == name.kind : name.last != covered || !statements_follow) {
      if (name.last <= covered || OnlyAborted(name, snapshot)) {
        selection.obsolete.push_back(std::move(delta));
      }
      continue;
    }
    selection.deltas.push_back(std::move(delta));
  }
}

}  // namespace

Selection Select(std::vector<Directory> directories, const Snapshot& snapshot,
                 const std::function<bool(const Directory&)>& is_compacted) {
  std::erase_if(directories, [&](const Directory& directory) {
    const std::optional<std::int64_t>& transaction = directory.name.visibility;
    return transaction && snapshot.transactions && !snapshot.transactions->Sees(*transaction);
  });
  std::ranges::sort(directories, {}, SortKey);
  Selection selection;
  std::vector<Directory> deltas;
  std::optional<Directory> too_new;
  WriteId lowest{INT64_MAX};
  for (Directory& directory : directories) {
    const DirectoryName& name = directory.name;
    if (name.kind != DirectoryKind::kBase) {
      lowest = std::min(lowest, name.first);
      deltas.push_back(std::move(directory));
      continue;
    }
    // A compacted base holds all that was settled up to its id, even if that write itself aborted.
    const bool seen = snapshot.Sees(name.last);
    const bool settled = name.last <= snapshot.Settled();
    const bool compacted = !(seen && settled) && (name.visibility || is_compacted(directory));
    if (!(compacted ? settled : seen)) {
      if (settled) {
        selection.obsolete.push_back(std::move(directory));
      } else if (compacted && !too_new) {
        too_new = std::move(directory);
      }
    } else if (selection.base && selection.base->name.last == name.last) {
      selection.obsolete.push_back(std::move(directory));
    } else {
      if (selection.base) {
        selection.obsolete.push_back(std::move(*selection.base));
      }
      selection.base = std::move(directory);
    }
  }
  if (too_new && !selection.base && lowest > too_new->name.last) {
    throw Error(ErrorCode::kSnapshotTooOld,
                fmt::format("{} holds writes that the snapshot must not see, and the files that it "
                            "replaced are gone",
                            too_new->path),
                "Use a newer list of valid write ids.");
  }
  SelectDeltas(std::move(deltas), snapshot, selection);
  return selection;
}

}  // namespace skep::acid
