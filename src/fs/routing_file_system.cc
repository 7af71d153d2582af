#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "fs/file_system.h"
#include "fs/paths.h"
#include "fs/schemes.h"
#include "fs/trees.h"
#include "skep/error.h"

namespace skep {
namespace {

class RoutingFileSystem final : public FileSystem {
 public:
  explicit RoutingFileSystem(const Settings& settings) : local_(MakeLocalFileSystem(settings)) {
    for (const Scheme& scheme : RemoteSchemes()) {
      if (std::unique_ptr<FileSystem>& made = remote_[&scheme.storage]; !made) {
        made = scheme.storage.make(settings);
      }
    }
  }

  std::optional<FileInfo> Stat(const std::string& path) override { return For(path).Stat(path); }
  std::optional<Listing> List(const std::string& path) override { return For(path).List(path); }
  std::optional<Listing> ListWithContents(const std::string& path) override {
    return For(path).ListWithContents(path);
  }
  std::optional<std::string> AccessRules(const std::string& directory) override {
    return For(directory).AccessRules(directory);
  }

  std::unique_ptr<InputFile> Open(const std::string& path) override { return For(path).Open(path); }
  std::unique_ptr<OutputFile> Create(const std::string& path) override {
    return For(path).Create(path);
  }

  void Copy(const std::string& from, const std::string& to) override {
    if (&For(from) == &For(to)) {
      For(to).Copy(from, to);
    } else {
      CopyContent(*Open(from), *Create(to));
    }
  }

  void Link(const std::string& from, const std::string& to) override {
    if (&For(from) == &For(to)) {
      For(to).Link(from, to);
    } else {
      Copy(from, to);
    }
  }

  void MakeDirectory(const std::string& path) override { For(path).MakeDirectory(path); }
  void MakeDirectoryLike(const std::string& path, const std::string& model) override {
    For(path).MakeDirectoryLike(path, model);
  }

  bool CanRename(const std::string& from, const std::string& into) override {
    return RootOf(WithMainScheme(from)) == RootOf(WithMainScheme(into)) &&
           For(from).CanRename(from, into);
  }

  void Rename(const std::string& from, const std::string& to) override {
    if (RootOf(WithMainScheme(from)) != RootOf(WithMainScheme(to))) {
      throw Error(ErrorCode::kIo,
                  fmt::format("cannot move {} to {}, on another file system", from, to));
    }
    For(to).Rename(from, to);
  }
  void SyncDirectory(const std::string& path) override { For(path).SyncDirectory(path); }
  void Remove(const std::string& path) override { For(path).Remove(path); }
  void RemoveIfEmpty(const std::string& path) override { For(path).RemoveIfEmpty(path); }

  // Only one kind of storage may be an object store, since this is given no path to choose by.
  ObjectStore& objects() override {
    const auto is_store = [](const auto& remote) { return remote.first->is_object_store; };
    return std::ranges::find_if(remote_, is_store)->second->objects();
  }

 private:
  FileSystem& For(const std::string& path) const {
    return IsRemote(path) ? *remote_.at(&RequireScheme(path).storage) : *local_;
  }

  const std::unique_ptr<FileSystem> local_;
  std::map<const RemoteStorage*, std::unique_ptr<FileSystem>> remote_;
};

}  // namespace

ObjectStore& FileSystem::objects() {
  throw Error(ErrorCode::kInternal, "this file system reaches no object store");
}

std::unique_ptr<FileSystem> MakeFileSystem(const Settings& settings) {
  return std::make_unique<RoutingFileSystem>(settings);
}

}  // namespace skep
