// The part of a Publication that lies on object stores. Turns moves and deletions into uploads
// to complete and objects to delete, none of which it touches itself.
#pragma once

#include <map>
#include <set>

#include "layout/file_names.h"
#include "table/commit/staged_uploads.h"
#include "table/context.h"
#include "table/staged_file.h"

namespace skep {

// Small files by name, with their content.
using SideFiles = std::map<std::string, std::string>;

// Its calls are those of Publication.
class ObjectPlan {
 public:
  ObjectPlan(TableContext& context, UploadQueue& queue, StagedUploads::Announce announce)
      : context_(context), uploads_(context.fs, queue, std::move(announce)) {}

  void KeepEncryptionOf(const Listing& originals);

  // These two are safe to call from several threads.
  // `original` is the file of which the new one is a copy, if it is one.
  std::unique_ptr<OutputFile> Create(const FilePlace& place, StagedFile& file,
                                     const std::string& original = {});
  void Gather(const std::string& directory, const std::vector<StagedFile>& files,
              SideFiles side_files);

  void MakeDirectory(const std::string& path) { directories_.insert(path); }
  void DeleteFile(const std::string& path) { deletions_.insert(path); }
  void DeleteTree(const std::string& path) { deleted_trees_.push_back(path); }
  void RemoveIfEmpty(const std::string& directory);
  // Returns false unless `from` came from Create or Gather.
  bool MoveStaged(const std::string& from, const std::string& to);
  // A file or a tree, from any file system.
  void Copy(const std::string& from, const std::string& to, bool may_be_missing = false);

  void ForgetPlan() {
    completions_.clear();
    directories_.clear();
  }

  StagedUploads& uploads() { return uploads_; }

  // Finishes the uploads, and looks at what is to be deleted.
  std::vector<ObjectStep> Prepare();

 private:
  struct Gathered {
    std::vector<std::string> files;
    SideFiles side_files;
  };

  struct Copying {
    std::string from;
    std::string to;
    bool may_be_missing;
  };

  // The least that a copy of `original` must have.
  Encryption EncryptionFor(const std::string& original);
  void Publish(const std::string& staged, const std::string& path);
  void UploadCopies();
  void CheckNewDirectories();
  void FindDeletedObjects();
  void AddMarkers();
  void CheckMayDeleteObjects();

  TableContext& context_;
  StagedUploads uploads_;
  Encryption kept_encryption_;
  std::mutex mutex_;
  std::string name_suffix_;
  std::map<std::string, TakenNames> names_by_directory_;
  std::map<std::string, Gathered> gathered_;

  std::set<std::string> completions_;
  std::map<std::string, std::string> puts_;
  std::set<std::string> deletions_;
  std::vector<Copying> copies_;
  std::vector<std::string> deleted_trees_;
  std::vector<std::string> new_directories_;  // Nothing may be in them yet.
  std::set<std::string> directories_;         // They are to exist afterwards, even if empty.
};

}  // namespace skep
