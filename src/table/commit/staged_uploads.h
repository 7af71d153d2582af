// A statement's new files on object stores, each an upload that has not been completed.
//
// A large file is uploaded as it is written. Small ones wait in memory, up to a limit, and then go
// together, so that the intent is not recorded again for each. Their writers wait for neither.
#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <span>

#include "fs/file_system.h"
#include "fs/object_store.h"
#include "table/commit/upload_queue.h"

namespace skep {

// Safe to share between threads.
class StagedUploads {
 public:
  using Announce = std::function<void(std::span<const std::string>)>;

  // `announce` is given the paths of uploads before they are started. The queue must be waited
  // for, or abandoned, before this object is destroyed.
  StagedUploads(FileSystem& fs, UploadQueue& queue, Announce announce)
      : fs_(fs), queue_(queue), announce_(std::move(announce)) {}

  // The file must not outlive this object. `at_least` is as for ObjectStore::StartUpload.
  std::unique_ptr<OutputFile> Create(const std::string& path, const Encryption& at_least);
  // Has the store make the copies, each from a first path to a second, and leaves in the list those
  // that it cannot make.
  void CopyInStore(std::vector<std::pair<std::string, std::string>>& copies,
                   const std::function<Encryption(const std::string&)>& encryption_of);
  // Whether a file has been written and closed there.
  bool Contains(const std::string& path);
  // Gives it another path. Returns false if it is too late for that.
  bool Redirect(const std::string& from, const std::string& to);

  // For a file whose parts have all been uploaded, by this process or another.
  void Record(const std::string& path, Upload upload);

  // Uploads what is still held, waits for the queue, and returns them all by path.
  std::map<std::string, Upload> Finish();

 private:
  struct SmallFile {
    std::string content;
    Encryption at_least;
  };
  using Contents = std::map<std::string, SmallFile>;

  void Hold(const std::string& path, SmallFile file);
  void Send(std::unique_lock<std::mutex> lock);

  FileSystem& fs_;
  UploadQueue& queue_;
  const Announce announce_;
  std::mutex mutex_;
  Contents held_;
  std::size_t held_bytes_ = 0;
  std::set<std::string> fixed_;  // Closed, and no longer held.
  std::map<std::string, Upload> sent_;
};

}  // namespace skep
