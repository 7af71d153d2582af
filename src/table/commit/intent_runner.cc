#include "table/commit/intent_runner.h"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "fs/paths.h"
#include "fs/trees.h"
#include "settings/resources.h"

namespace skep {
namespace {

// What is left to clean up once the steps have been taken, or reversed.
std::optional<Intent> Leftovers(const Intent& intent, bool keeps_trash = false) {
  std::vector<std::string> scratch = intent.scratch;
  std::erase_if(scratch, [&](const std::string& directory) {
    return keeps_trash && std::ranges::count(intent.kept, directory) > 0;
  });
  std::set<std::string> uploads(intent.uploads.begin(), intent.uploads.end());
  for (const ObjectStep& step : intent.object_steps) {
    uploads.erase(step.path);
  }
  if (scratch.empty() && uploads.empty()) {
    return std::nullopt;
  }
  return Intent{.scratch = std::move(scratch), .uploads = {uploads.begin(), uploads.end()}};
}

bool IsIrreversible(const ObjectStep& step) {
  return step.kind == ObjectStep::Kind::kReplace || step.kind == ObjectStep::Kind::kDelete;
}

std::vector<std::string> PathsOfSteps(const Intent& intent, ObjectStep::Kind kind) {
  std::vector<std::string> paths;
  for (const ObjectStep& step : intent.object_steps) {
    if (step.kind == kind) {
      paths.push_back(step.path);
    }
  }
  return paths;
}

}  // namespace

// The intent is already recorded, so the process may die at any line, and Resume comes back here.
void IntentRunner::Publish(bool resuming) {
  Intent intent = *transaction_.intent();  // A copy, since recording and committing replace it.
  try {
    // The other steps can be judged only while the scratch directory is where they expect it.
    if (resuming && !intent.steps.empty() && intent.steps.back().kind == FileStep::Kind::kKeep) {
      Reverse(intent.steps.back());
    }
    for (const FileStep& step : intent.steps) {
      // A rename cannot be repeated, so one who resumes asks the files what has been done. What was
      // to be moved aside may also have been deleted by someone else since.
      const bool moot = resuming && step.kind == FileStep::Kind::kMoveAside && !Exists(step.from);
      if (!resuming || !(moot || WasTaken(step))) {
        Take(step);
      }
    }
    // The commit forgets the steps, so a power cut must not be able to take them back after it.
    SyncSteps(intent);
    Complete(intent, ObjectStep::Kind::kComplete);
    // Last, since some readers take a base's or delta's side files as a sign that it is whole.
    ForEach(intent, ObjectStep::Kind::kPut,
            [&](const ObjectStep& step) { fs_.objects().Put(step.path, step.content); });
    if (std::ranges::none_of(intent.object_steps, IsIrreversible)) {
      // Inside the `try`, since a catalog that refuses the changes must have the files put back.
      return transaction_.Commit(intent.changes, Leftovers(intent, /*keeps_trash=*/true));
    }
    // All so far can be reversed, and deleting old objects cannot. This record is the point of no
    // return: whoever finds it goes straight to Finish.
    intent.phase = Intent::Phase::kFinish;
    transaction_.RecordIntent(intent, /*durable=*/true);
  } catch (const Error& failure) {
    try {
      // Recorded before anything is reversed, or one who resumed would go forward from a state
      // that is half undone.
      intent.phase = Intent::Phase::kUndo;
      transaction_.RecordIntent(std::move(intent), /*durable=*/true);
      Undo();
    } catch (const Error&) {
      throw CommitUnknown(failure);  // The intent and its locks stand, for the next to settle.
    }
    // Whatever was in doubt, the statement is now known to have changed nothing.
    throw failure.code() == ErrorCode::kCommitUnknown ? Error(ErrorCode::kMetastore, failure.what())
                                                      : failure;
  }
  Finish();
}

// Nothing can be put back any more, so after a failure the intent stands until someone finishes it.
void IntentRunner::Finish() {
  const Intent intent = *transaction_.intent();
  try {
    Complete(intent, ObjectStep::Kind::kReplace);
    DeleteOldObjects(intent);
    transaction_.Commit(intent.changes, Leftovers(intent, /*keeps_trash=*/true));
  } catch (const Error& failure) {
    throw CommitUnknown(failure);
  }
}

// The opposite of Publish, in the opposite order. It is not known how far that got, so each
// reversal does nothing to a step that was not taken.
void IntentRunner::Undo() {
  const Intent intent = *transaction_.intent();
  const auto undo = [&](const ObjectStep& step) {
    fs_.objects().UndoUpload(step.path, step.upload);
  };
  ForEach(intent, ObjectStep::Kind::kPut, [&](const ObjectStep& step) {
    // If the store refused to write it, it would refuse to delete it too.
    if (fs_.objects().Exists(step.path)) {
      fs_.objects().Delete({&step.path, 1});
    }
  });
  ForEach(intent, ObjectStep::Kind::kComplete, undo);
  ForEach(intent, ObjectStep::Kind::kReplace, undo);
  for (const FileStep& step : std::views::reverse(intent.steps)) {
    Reverse(step);
  }
  SyncSteps(intent);
  transaction_.Commit({}, Leftovers(intent));
}

void IntentRunner::CleanUp() {
  const std::optional<Intent>& intent = transaction_.intent();
  if (intent && intent->phase == Intent::Phase::kCleanUp) {
    for (const std::string& directory : intent->scratch) {
      fs_.Remove(directory);
    }
    ForEachPath(intent->uploads, [&](std::size_t i) {
      transaction_.ConfirmAlive();
      fs_.objects().AbortUploads(intent->uploads[i]);
    });
    transaction_.Commit({}, std::nullopt);
  }
}

void IntentRunner::Resume(Warnings& warnings) {
  const std::optional<Intent>& intent = transaction_.intent();
  if (!intent || intent->phase == Intent::Phase::kCleanUp) {
    transaction_.Commit({}, intent);  // Releases its locks.
  } else if (WasCleanedUp(*intent)) {
    transaction_.Commit({}, Leftovers(*intent));
  } else if (intent->phase == Intent::Phase::kUndo) {
    Undo();
  } else if (intent->phase == Intent::Phase::kFinish) {
    Finish();
  } else {
    try {
      Publish(/*resuming=*/true);
    } catch (const Error& error) {
      if (error.code() == ErrorCode::kCommitUnknown) {
        throw;
      }
      warnings.Add(fmt::format("An interrupted statement was undone: {}.", error.what()));
    }
  }
  try {
    CleanUp();
  } catch (const Error& error) {
    warnings.Add(fmt::format("An interrupted statement left files behind: {}.", error.what()));
  }
}

// Whether its owner took the recording of this intent for failed, and cleaned up without a step.
// With an object store that shows otherwise, in uploads that cannot be completed; and the scratch
// directories may be on another host.
bool IntentRunner::WasCleanedUp(const Intent& intent) {
  return intent.object_steps.empty() && !intent.scratch.empty() &&
         std::ranges::none_of(intent.scratch,
                              [&](const std::string& path) { return Exists(path); });
}

void IntentRunner::Sync(const std::set<std::string>& directories) {
  constexpr std::size_t kSyncThreads = 8;  // Waiting together lets the disk commit them together.
  const std::vector<std::string> paths(directories.begin(), directories.end());
  ParallelFor(paths.size(), kSyncThreads, [&](std::size_t i) {
    if (!IsRemote(paths[i]) && Exists(paths[i])) {
      fs_.SyncDirectory(paths[i]);
    }
  });
}

bool IntentRunner::WasTaken(const FileStep& step) {
  switch (step.kind) {
    case FileStep::Kind::kMoveAside:
      return Exists(step.to);
    case FileStep::Kind::kMove:
    case FileStep::Kind::kKeep:
      return !Exists(step.from) && Exists(step.to);
    default:
      return false;  // The others can be taken twice.
  }
}

void IntentRunner::Take(const FileStep& step) {
  transaction_.ConfirmAlive();
  switch (step.kind) {
    case FileStep::Kind::kMakeDirectory:
      return fs_.MakeDirectory(step.to);
    case FileStep::Kind::kRemoveIfEmpty:
      return fs_.RemoveIfEmpty(step.from);
    default:
      return fs_.Rename(step.from, step.to);
  }
}

void IntentRunner::Reverse(const FileStep& step) {
  transaction_.ConfirmAlive();
  if (step.kind == FileStep::Kind::kMakeDirectory) {
    if (Exists(step.to)) {
      fs_.RemoveIfEmpty(step.to);
    }
  } else if (step.kind == FileStep::Kind::kRemoveIfEmpty) {
    fs_.MakeDirectory(step.from);
  } else if (WasTaken(step)) {
    fs_.Rename(step.to, step.from);
  }
}

void IntentRunner::SyncSteps(const Intent& intent) {
  std::set<std::string> directories;
  for (const FileStep& step : intent.steps) {
    // The directory that held it has lost only a hidden entry, as when scratch is removed.
    if (step.kind == FileStep::Kind::kKeep) {
      directories.erase(step.from);
      directories.insert({step.to, ParentPath(step.to)});
      continue;
    }
    for (const std::string& path : {step.from, step.to}) {
      if (!path.empty()) {
        directories.insert(ParentPath(path));
      }
    }
  }
  Sync(directories);
}

void IntentRunner::ForEach(const Intent& intent, ObjectStep::Kind kind,
                           const std::function<void(const ObjectStep&)>& work) {
  std::vector<const ObjectStep*> steps;
  for (const ObjectStep& step : intent.object_steps) {
    if (step.kind == kind) {
      steps.push_back(&step);
    }
  }
  ForEachPath(PathsOfSteps(intent, kind), [&](std::size_t i) {
    transaction_.ConfirmAlive();
    work(*steps[i]);
  });
}

void IntentRunner::Complete(const Intent& intent, ObjectStep::Kind kind) {
  ForEach(intent, kind,
          [&](const ObjectStep& step) { fs_.objects().CompleteUpload(step.path, step.upload); });
}

void IntentRunner::DeleteOldObjects(const Intent& intent) {
  constexpr std::size_t kAtOnce = 3000;
  const std::vector<std::string> paths = PathsOfSteps(intent, ObjectStep::Kind::kDelete);
  for (std::size_t done = 0; done < paths.size(); done += kAtOnce) {
    transaction_.ConfirmAlive();
    fs_.objects().Delete(std::span(paths).subspan(done, std::min(kAtOnce, paths.size() - done)));
  }
}

}  // namespace skep
