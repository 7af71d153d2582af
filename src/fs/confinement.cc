#include "fs/confinement.h"

#include <algorithm>
#include <filesystem>

#include "base/strings.h"
#include "fs/object_store.h"
#include "fs/paths.h"
#include "skep/error.h"

namespace skep {
namespace {

[[noreturn]] void ThrowOutOfReach(const std::string& path) {
  throw Error(ErrorCode::kInvalidPath, path + " is outside the paths that this server allows",
              "Use the warehouse, or a directory that the server was given with --allow-path.");
}

// Empty, which lies in no root, if that cannot be told.
std::string RealPath(const std::string& path) {
  // A glob's braces can hold "..", which the kernel and object stores each read in their own way.
  if (std::ranges::count(Split(path, '/'), "..") > 0 || path.find('\0') != std::string::npos) {
    return "";
  }
  if (IsRemote(path)) {
    return WithMainScheme(path);
  }
  std::error_code failure;
  return path.starts_with('/') ? std::filesystem::weakly_canonical(path, failure).string() : "";
}

class ConfinedFileSystem final : public FileSystem, ObjectStore {
 public:
  ConfinedFileSystem(FileSystem& inner, const Confinement& confinement)
      : inner_(inner), confinement_(confinement) {}

  std::optional<FileInfo> Stat(const std::string& path) override {
    return inner_.Stat(Passage(path));
  }
  std::optional<Listing> List(const std::string& path) override {
    return inner_.List(Allowed(path));
  }
  std::optional<Listing> ListWithContents(const std::string& path) override {
    return inner_.ListWithContents(Allowed(path));
  }
  std::optional<std::string> AccessRules(const std::string& directory) override {
    return inner_.AccessRules(Passage(directory));
  }
  std::unique_ptr<InputFile> Open(const std::string& path) override {
    return inner_.Open(Allowed(path));
  }
  std::unique_ptr<OutputFile> Create(const std::string& path) override {
    return inner_.Create(Allowed(path));
  }
  void Copy(const std::string& from, const std::string& to) override {
    inner_.Copy(Allowed(from), Allowed(to));
  }
  void Link(const std::string& from, const std::string& to) override {
    inner_.Link(Allowed(from), Allowed(to));
  }
  void MakeDirectory(const std::string& path) override { inner_.MakeDirectory(Passage(path)); }
  void MakeDirectoryLike(const std::string& path, const std::string& model) override {
    inner_.MakeDirectoryLike(Allowed(path), Passage(model));
  }
  bool CanRename(const std::string& from, const std::string& into) override {
    return inner_.CanRename(Passage(from), Passage(into));
  }
  void Rename(const std::string& from, const std::string& to) override {
    inner_.Rename(Tree(from), Tree(to));
  }
  void SyncDirectory(const std::string& path) override { inner_.SyncDirectory(Passage(path)); }
  void Remove(const std::string& path) override { inner_.Remove(Tree(path)); }
  void RemoveIfEmpty(const std::string& path) override { inner_.RemoveIfEmpty(Allowed(path)); }
  ObjectStore& objects() override { return *this; }

  Encryption EncryptionOf(const std::string& path) override {
    return inner_.objects().EncryptionOf(Allowed(path));
  }
  Upload StartUpload(const std::string& path, const Encryption& at_least) override {
    return inner_.objects().StartUpload(Allowed(path), at_least);
  }
  std::string UploadPart(const std::string& path, const std::string& upload_id, int number,
                         std::string_view bytes) override {
    return inner_.objects().UploadPart(Allowed(path), upload_id, number, bytes);
  }
  bool CopyParts(const std::string& from, const std::string& path, Upload& upload) override {
    return inner_.objects().CopyParts(Allowed(from), Allowed(path), upload);
  }
  void CompleteUpload(const std::string& path, const Upload& upload) override {
    inner_.objects().CompleteUpload(Allowed(path), upload);
  }
  void UndoUpload(const std::string& path, const Upload& upload) override {
    inner_.objects().UndoUpload(Allowed(path), upload);
  }
  void AbortUploads(const std::string& path) override {
    inner_.objects().AbortUploads(Allowed(path));
  }
  bool Exists(const std::string& path) override { return inner_.objects().Exists(Allowed(path)); }
  void Put(const std::string& path, std::string_view content) override {
    inner_.objects().Put(Allowed(path), content);
  }
  void Delete(std::span<const std::string> paths) override {
    for (const std::string& path : paths) {
      confinement_.Require(path);
    }
    inner_.objects().Delete(paths);
  }

 private:
  std::string Allowed(const std::string& path) const {
    confinement_.Require(path);
    return path;
  }
  std::string Passage(const std::string& path) const {
    confinement_.RequirePassage(path);
    return path;
  }
  std::string Tree(const std::string& path) const {
    confinement_.RequireTree(path);
    return path;
  }

  FileSystem& inner_;
  const Confinement& confinement_;
};

}  // namespace

Confinement::Confinement(const std::string& warehouse,
                         const std::vector<std::string>& allowed_paths,
                         const std::vector<std::string>& private_paths)
    : private_{RealPath(JoinPath(warehouse, ".skep"))} {
  Allow(warehouse);
  for (const std::string& path : allowed_paths) {
    Allow(path);
  }
  for (const std::string& path : private_paths) {
    private_.push_back(RealPath(path));
  }
  std::erase(private_, "");
}

Confinement::Confinement(const Confinement& other)
    : roots_(other.Roots()), private_(other.private_) {}

std::vector<std::string> Confinement::Roots() const {
  const std::scoped_lock lock(mutex_);
  return roots_;
}

void Confinement::Allow(const std::string& directory) {
  std::string real = RealPath(directory);
  if (!real.empty() && !Holds(real)) {
    const std::scoped_lock lock(mutex_);
    roots_.push_back(std::move(real));
  }
}

std::shared_ptr<void> Confinement::Lend(const std::string& directory) {
  const std::string real = RealPath(directory);
  const std::scoped_lock lock(mutex_);
  std::erase_if(lent_, [](const auto& one) { return one.second.expired(); });
  std::shared_ptr<void> loan = lent_[real].lock();
  if (!loan) {
    lent_[real] = loan = std::make_shared<char>();
  }
  return loan;
}

bool Confinement::Holds(const std::string& real) const {
  const auto contains_it = [&](const std::string& directory) { return IsWithin(real, directory); };
  const std::scoped_lock lock(mutex_);
  for (std::string path = real; !lent_.empty() && !path.empty() && !IsRoot(path);
       path = ParentPath(path)) {
    if (const auto found = lent_.find(path); found != lent_.end() && !found->second.expired()) {
      return true;
    }
  }
  return std::ranges::any_of(roots_, contains_it) && std::ranges::none_of(private_, contains_it);
}

bool Confinement::LeadsToLent(const std::string& real) const {
  const std::scoped_lock lock(mutex_);
  return std::ranges::any_of(
      lent_, [&](const auto& one) { return !one.second.expired() && IsWithin(one.first, real); });
}

void Confinement::Require(const std::string& path) const {
  if (!Holds(RealPath(path))) {
    ThrowOutOfReach(path);
  }
}

void Confinement::RequirePassage(const std::string& path) const {
  const std::string real = RealPath(path);
  const auto is_below = [&](const std::string& root) { return IsWithin(root, real); };
  if (real.empty() ||
      (!Holds(real) && std::ranges::none_of(Roots(), is_below) && !LeadsToLent(real))) {
    ThrowOutOfReach(path);
  }
}

void Confinement::RequireTree(const std::string& path) const {
  const std::string parent = RealPath(ParentPath(path));
  if (parent.empty() || IsRoot(path) || BaseName(path) == ".." || BaseName(path) == "." ||
      BaseName(path).empty()) {
    ThrowOutOfReach(path);
  }
  const std::string real = JoinPath(parent, BaseName(path));
  const auto is_below = [&](const std::string& kept) { return IsWithin(kept, real); };
  if (!Holds(real) || std::ranges::any_of(private_, is_below)) {
    ThrowOutOfReach(path);
  }
}

std::unique_ptr<FileSystem> Confine(FileSystem& inner, const Confinement& confinement) {
  return std::make_unique<ConfinedFileSystem>(inner, confinement);
}

}  // namespace skep
