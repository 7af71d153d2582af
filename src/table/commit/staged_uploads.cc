#include "table/commit/staged_uploads.h"

#include <utility>
#include <vector>

#include "base/transformed.h"
#include "fs/paths.h"
#include "fs/trees.h"
#include "fs/uploading_file.h"

namespace skep {

std::unique_ptr<OutputFile> StagedUploads::Create(const std::string& path,
                                                  const Encryption& at_least) {
  const auto closed_large = [this, path](std::size_t bytes, std::function<Upload()> await) {
    std::unique_lock lock(mutex_);
    fixed_.insert(path);
    lock.unlock();
    queue_.Add(bytes, [this, path, await = std::move(await)] { Record(path, await()); });
  };
  return MakeUploadingFile(
      fs_.objects(), path, at_least,
      {.starting = [this, path] { announce_({&path, 1}); },
       .closed_large = closed_large,
       .closed_small = [this, path, at_least](
                           std::string content) { Hold(path, {std::move(content), at_least}); }});
}

void StagedUploads::CopyInStore(
    std::vector<std::pair<std::string, std::string>>& copies,
    const std::function<Encryption(const std::string&)>& encryption_of) {
  std::vector<std::string> sources;
  std::vector<std::string> paths;
  for (const auto& [from, to] : copies) {
    if (RootOf(WithMainScheme(from)) == RootOf(WithMainScheme(to))) {
      sources.push_back(from);
      paths.push_back(to);
    }
  }
  if (paths.empty()) {
    return;
  }
  announce_(paths);
  ForEachPath(paths, [&](std::size_t i) {
    ObjectStore& store = fs_.objects();
    Upload upload = store.StartUpload(paths[i], encryption_of(sources[i]));
    if (store.CopyParts(sources[i], paths[i], upload)) {
      Record(paths[i], std::move(upload));
    } else {
      store.UndoUpload(paths[i], upload);
    }
  });
  std::erase_if(copies, [&](const auto& copy) { return Contains(copy.second); });
}

bool StagedUploads::Contains(const std::string& path) {
  const std::scoped_lock lock(mutex_);
  return held_.contains(path) || fixed_.contains(path);
}

bool StagedUploads::Redirect(const std::string& from, const std::string& to) {
  const std::scoped_lock lock(mutex_);
  if (!held_.contains(from) || held_.contains(to) || fixed_.contains(to)) {
    return from == to;
  }
  auto file = held_.extract(from);
  file.key() = to;
  held_.insert(std::move(file));
  return true;
}

std::map<std::string, Upload> StagedUploads::Finish() {
  Send(std::unique_lock(mutex_));
  queue_.Wait();
  return std::move(sent_);
}

void StagedUploads::Hold(const std::string& path, SmallFile file) {
  // What is held at the end is uploaded under the statement's last locks, so it must be little.
  constexpr std::size_t kMostBytes = 32 << 20;
  constexpr std::size_t kMostFiles = 256;
  std::unique_lock lock(mutex_);
  held_bytes_ += file.content.size();
  held_[path] = std::move(file);
  if (held_bytes_ > kMostBytes || held_.size() >= kMostFiles) {
    Send(std::move(lock));
  }
}

// Queues the files that are held.
void StagedUploads::Send(std::unique_lock<std::mutex> lock) {
  Contents files = std::exchange(held_, {});
  held_bytes_ = 0;
  const auto paths = Transformed(files, &Contents::value_type::first);
  fixed_.insert(paths.begin(), paths.end());
  lock.unlock();
  if (!paths.empty()) {
    announce_(paths);
  }
  for (auto& [path, file] : files) {
    const std::size_t bytes = file.content.size();
    queue_.Add(bytes, [this, path, file = std::move(file)] {
      Upload upload = fs_.objects().StartUpload(path, file.at_least);
      upload.parts = {fs_.objects().UploadPart(path, upload.id, 1, file.content)};
      Record(path, std::move(upload));
    });
  }
}

void StagedUploads::Record(const std::string& path, Upload upload) {
  const std::scoped_lock lock(mutex_);
  fixed_.insert(path);
  sent_[path] = std::move(upload);
}

}  // namespace skep
