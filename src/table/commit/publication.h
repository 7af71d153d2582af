// Changing files and the catalog together: wholly or not at all, whenever the process dies.
//
// 1. New files are written, and made durable, in hidden scratch directories. The intent names each
//    such directory before it exists.
// 2. Under locks that keep readers out, the whole list of renames and catalog changes is recorded
//    durably. From here on, whoever finds the writer dead finishes the list.
// 3. Nothing is deleted or replaced meanwhile. Old files are moved into a scratch directory, so
//    every step can be reversed, and whether it was taken can be seen from the files alone.
// 4. If a step fails, the intent is turned to undoing before any step is reversed.
// 5. The renames are made durable. Then one metastore transaction applies the changes and releases
//    the locks. That is the commit.
// 6. Scratch directories are removed only once the intent no longer depends on what is in them.
//    Those that hold what can still be had back stay, as the trash: see table/history. Most are
//    made there. One that has also served for staging is moved there by the last step, which
//    whoever resumes takes back first.
//
// An object store cannot rename, so there:
// 7. A new file is an upload to its final path that is not completed, and so is invisible. The
//    intent names the path before the upload starts. What is moved is uploaded again, and deleted.
// 8. The list has the uploads to complete, which can be reversed by deleting what they made.
// 9. Deleting an old object cannot be reversed. It comes after all else, once the intent has
//    durably been turned to finishing, from where it only goes forward.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "fs/trees.h"
#include "table/commit/deletion_rule.h"
#include "table/commit/object_plan.h"
#include "table/commit/staging_homes.h"
#include "table/context.h"
#include "table/history/change_notes.h"
#include "table/history/disk_room.h"

namespace skep {

// Destroying it without a Commit leaves no trace.
class Publication {
 public:
  explicit Publication(TableContext& context);
  Publication(const Publication&) = delete;
  Publication& operator=(const Publication&) = delete;
  ~Publication();

  // For a statement that writes the rows of `originals` again: on an object store, the files that
  // it goes on to create are encrypted no more weakly than they are. Copies need no such call.
  void KeepEncryptionOf(const Listing& originals) { objects_.KeepEncryptionOf(originals); }

  // These five are safe to call from several threads.

  // A free, hidden path on the same file system as the directory `home`, which need not exist yet.
  // For a home on an object store it is a local one, and Commit uploads what is moved from it.
  std::string Stage(const std::string& home);
  // The home to use for a place, so that what is staged or moved aside there has its permissions.
  std::string HomeFor(const FilePlace& place);
  // Starts a staged file. Sets its path, and may change its name. A remote one is sent after its
  // Close has returned, and a failure to send it is thrown by a later call, at last by Commit.
  std::unique_ptr<OutputFile> Create(const FilePlace& place, StagedFile& file);
  // The same, with the content of `source`, which it may share if `source` is to be removed.
  StagedFile CreateCopy(const FilePlace& place, std::string name, const std::string& source,
                        bool may_share);
  // Makes staged files, and side files such as _orc_acid_version, into a staged directory for the
  // place. Returns its path.
  std::string Gather(const FilePlace& place, const std::vector<StagedFile>& files,
                     SideFiles side_files);

  // These only plan; Commit carries them out in order. The caller must hold the locks by now.
  void MakeDirectories(const std::string& path);
  // Those that are missing get the permissions of `model`, and of the directories above that.
  void MakeDirectoriesLike(const std::string& path, std::string model);
  // Brings what was staged to its place.
  void Move(const std::string& from, const std::string& to);
  // Brings a file or a tree back from the trash.
  void Restore(const std::string& kept, const std::string& to);
  // Gives a file or a tree a second path. The two may share their content.
  void Duplicate(const FileInfo& source, const std::string& to, const std::string& home);
  // Copies a file from one object store's path to another.
  void CopyObject(const std::string& from, const std::string& to) { objects_.Copy(from, to); }
  // Gives the permits that the next four need.
  DeletionRule& rule() { return rule_; }
  // Deletes a file or a tree, by way of a scratch directory in `home`.
  void Delete(const Permit& permit, const std::string& home);
  // The same, for what a listing has just shown.
  void Delete(const Permit& permit, const FileInfo& entry, const std::string& home);
  // From one file system to another, it copies and deletes.
  void Move(const Permit& permit, const std::string& from, const std::string& to);
  void RemoveIfEmpty(const Permit& permit);
  // For a backup, all of whose files are its own.
  void DeleteCopy(const std::string& path, const std::string& home) { Remove(path, home); }
  void Change(CatalogChange change);
  ChangeNotes& notes() { return notes_; }
  // For one that has only planned to bring new files to their places. They are then removed.
  void ForgetPlan();

  // For Spark's tasks, whose driver commits for them. HandOver makes a task's staged files durable,
  // and returns those that are uploads. They stay while its transaction is detached. TakeOver
  // lets the driver's publication complete those uploads.
  std::map<std::string, Upload> HandOver();
  void TakeOver(std::map<std::string, Upload> uploads);

  // Releases the statement's locks. If it throws, nothing has changed, unless the error is
  // kCommitUnknown: then the next statement on the warehouse settles it.
  void Commit();

 private:
  // A removal's step, which has nowhere to go until the history has been planned.
  struct Removal {
    std::size_t change;
    std::optional<std::size_t> step;  // None on an object store.
    std::string home;
  };

  void Remove(const std::string& path, const std::string& home, bool is_known_file = false);
  void DeleteTree(const std::string& path, const std::string& home);
  void Transfer(const std::string& from, const std::string& to);
  bool AnnounceKept(const std::string& directory, const std::string& parent);
  bool CanKeepScratch(const std::string& parent) const;
  void PlaceRemovals();
  void Publish(const std::set<std::string>& unsynced);
  std::string StageIn(const std::string& home);
  // Records what must be removed if the statement goes no further.
  void RecordLeftovers(bool durable);
  void SyncStaging(std::set<std::string> directories = {});
  bool IsScratch(const std::string& path) const;

  TableContext& context_;
  DeletionRule rule_{context_};
  std::mutex mutex_;
  Intent intent_;
  ChangeNotes notes_;
  std::vector<FileChange> file_changes_;
  std::vector<Removal> removals_;
  std::optional<FileStep> keeping_scratch_;
  std::vector<std::shared_ptr<void>> loans_;
  RoomKeeper room_{context_};
  UploadQueue sending_{context_.settings};
  ObjectPlan objects_;
  StagingHomes homes_{context_.fs};
  std::map<std::string, std::string> scratch_by_home_;
  std::set<std::string> directories_;  // Those that are known or planned to exist.
  std::size_t staged_ = 0;
  bool may_clean_ = true;  // False if an intent that needs the staged files may have been recorded.
};

// Finishes or undoes what dead processes left. Returns whether `needed` was among them, and throws
// if it could not be settled; trouble with any other is a warning.
bool FinishDeadTransactions(TableContext& context, std::optional<TxnId> needed = std::nullopt);

}  // namespace skep
