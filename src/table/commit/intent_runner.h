// Drives one transaction's intent to its end. publication.h has the protocol.
#pragma once

#include <functional>
#include <set>
#include <string>

#include "base/warnings.h"
#include "fs/file_system.h"
#include "metastore/transactions.h"

namespace skep {

class IntentRunner {
 public:
  IntentRunner(FileSystem& fs, Transaction& transaction) : fs_(fs), transaction_(transaction) {}

  // Takes the steps and commits. If that fails, reverses them and throws; or throws kCommitUnknown
  // if they cannot be reversed.
  void Publish(bool resuming);
  // Removes the scratch directories and uploads, unless steps still depend on them.
  void CleanUp();
  // Goes on from where a dead owner stopped, forward or back as the intent's phase says.
  void Resume(Warnings& warnings);

  // Makes the entries of those that are local durable.
  void Sync(const std::set<std::string>& directories);

 private:
  void Finish();
  void Undo();

  bool Exists(const std::string& path) { return fs_.Stat(path).has_value(); }
  bool WasCleanedUp(const Intent& intent);
  bool WasTaken(const FileStep& step);
  void Take(const FileStep& step);
  void Reverse(const FileStep& step);
  void SyncSteps(const Intent& intent);

  // These run in parallel.
  void ForEach(const Intent& intent, ObjectStep::Kind kind,
               const std::function<void(const ObjectStep&)>& work);
  void Complete(const Intent& intent, ObjectStep::Kind kind);
  void DeleteOldObjects(const Intent& intent);

  FileSystem& fs_;
  Transaction& transaction_;
};

}  // namespace skep
