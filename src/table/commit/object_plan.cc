#include "table/commit/object_plan.h"

#include <fmt/format.h>

#include "base/process.h"
#include "base/transformed.h"
#include "fs/paths.h"
#include "fs/trees.h"
#include "layout/file_names.h"
#include "settings/resources.h"

namespace skep {
namespace {

// Whether a sorted set of paths has one below `directory`.
bool HasPathBelow(const std::set<std::string>& paths, const std::string& directory) {
  const auto next = paths.lower_bound(directory + "/");
  return next != paths.end() && IsWithin(*next, directory);
}

// A path that holds nothing, and that a policy's patterns match much as they match `path`: it has
// the same directory, and its name starts and ends in the same way.
std::string ProbeBeside(const std::string& path) {
  constexpr std::size_t kLongestName = 240;  // Some stores allow a name no more than 255 bytes.
  const std::string_view name = BaseName(path).size() > kLongestName ? "" : BaseName(path);
  const std::size_t extension = std::min(name.rfind('.'), name.size());
  return fmt::format("{}/{}.skep-probe{}", ParentPath(path), name.substr(0, extension),
                     name.substr(extension));
}

}  // namespace

void ObjectPlan::KeepEncryptionOf(const Listing& originals) {
  std::vector<std::string> paths;
  for (const FileInfo& file : originals) {
    if (IsObjectPath(file.path)) {
      paths.push_back(file.path);
    }
  }
  std::vector<Encryption> found(paths.size());
  ForEachPath(paths,
              [&](std::size_t i) { found[i] = context_.fs.objects().EncryptionOf(paths[i]); });
  // Of several keys the last file's is kept, since names sort by age.
  for (const Encryption& encryption : found) {
    kept_encryption_ = Stronger(encryption, kept_encryption_);
  }
}

Encryption ObjectPlan::EncryptionFor(const std::string& original) {
  return IsObjectPath(original) ? context_.fs.objects().EncryptionOf(original) : kept_encryption_;
}

// In a directory that other statements write to, a name is never used twice. So no statement
// replaces an object, and a request that arrives late cannot touch another statement's file. The
// time comes first, so that files list in the order in which they were written.
std::unique_ptr<OutputFile> ObjectPlan::Create(const FilePlace& place, StagedFile& file,
                                               const std::string& original) {
  const Encryption at_least = EncryptionFor(original);
  const std::scoped_lock lock(mutex_);
  if (name_suffix_.empty()) {
    name_suffix_ = fmt::format("_{:011x}{}", NowMillis(), RandomToken().substr(0, 9));
  }
  if (!place.is_private && !place.has_unique_names) {
    file.name.insert(std::min(file.name.rfind('.'), file.name.size()), name_suffix_);
  }
  file.name = names_by_directory_[place.directory].TakeFree(file.name);
  file.path = JoinPath(place.directory, file.name);
  return uploads_.Create(file.path, at_least);
}

void ObjectPlan::Gather(const std::string& directory, const std::vector<StagedFile>& files,
                        SideFiles side_files) {
  const std::scoped_lock lock(mutex_);
  Gathered& gathered = gathered_[directory];
  gathered.side_files = std::move(side_files);
  for (const StagedFile& file : files) {
    gathered.files.push_back(file.path);
  }
}

void ObjectPlan::RemoveIfEmpty(const std::string& directory) {
  // Without its marker, a directory lasts for as long as it holds something.
  if (!IsRoot(directory)) {
    deletions_.insert(directory + "/");
  }
}

bool ObjectPlan::MoveStaged(const std::string& from, const std::string& to) {
  if (uploads_.Contains(from)) {
    Publish(from, to);
    return true;
  }
  const auto found = gathered_.find(from);
  if (found == gathered_.end()) {
    return false;
  }
  for (const std::string& file : found->second.files) {
    Publish(file, JoinPath(to, BaseName(file)));
  }
  for (const auto& [name, content] : found->second.side_files) {
    puts_[JoinPath(to, name)] = content;
  }
  new_directories_.push_back(to);
  MakeDirectory(to);
  return true;
}

void ObjectPlan::Publish(const std::string& staged, const std::string& path) {
  if (!IsObjectPath(path) || !uploads_.Redirect(staged, path)) {
    throw Error(
        ErrorCode::kWriteConflict,
        fmt::format("a file that was uploaded to {} now belongs in {}", ParentPath(staged),
                    ParentPath(path)),
        "This statement changed nothing. Run it again, and spell each partition's values in "
        "one way.");
  }
  completions_.insert(path);
}

void ObjectPlan::Copy(const std::string& from, const std::string& to, bool may_be_missing) {
  copies_.push_back({from, to, may_be_missing});
}

void ObjectPlan::UploadCopies() {
  constexpr std::size_t kFilesAtOnce = 4;  // Each has several requests, and their buffers.
  std::vector<Listing> leaves(copies_.size());
  ParallelFor(copies_.size(), IoThreads(copies_.empty() ? "" : copies_[0].from),
              [&](std::size_t i) { leaves[i] = ListLeaves(context_.fs, copies_[i].from); });
  std::vector<std::pair<std::string, std::string>> files;
  for (std::size_t i = 0; i < copies_.size(); ++i) {
    const auto& [from, to, may_be_missing] = copies_[i];
    if (leaves[i].empty() && may_be_missing) {
      MakeDirectory(to);
    } else if (leaves[i].empty()) {
      throw Error(ErrorCode::kIo, fmt::format("cannot move {}, which is gone", from));
    }
    for (const FileInfo& leaf : leaves[i]) {
      const std::string path = to + leaf.path.substr(from.size());
      if (leaf.is_directory) {
        MakeDirectory(path);
      } else {
        files.emplace_back(leaf.path, path);
        completions_.insert(path);
      }
    }
  }
  uploads_.CopyInStore(files, [&](const std::string& from) { return EncryptionFor(from); });
  ParallelFor(files.size(), kFilesAtOnce, [&](std::size_t i) {
    context_.cancellation.ThrowIfRequested();
    const auto& [from, to] = files[i];
    CopyContent(*context_.fs.Open(from), *uploads_.Create(to, EncryptionFor(from)));
  });
}

void ObjectPlan::CheckNewDirectories() {
  ForEachPath(new_directories_, [&](std::size_t i) {
    if (context_.fs.Stat(new_directories_[i])) {
      throw Error(ErrorCode::kIo, fmt::format("cannot create {}: it exists", new_directories_[i]));
    }
  });
}

void ObjectPlan::FindDeletedObjects() {
  ForEachPath(deleted_trees_, [&](std::size_t i) {
    context_.cancellation.ThrowIfRequested();
    const std::string& path = deleted_trees_[i];
    const std::vector<std::string> objects = ObjectsAmong(path, context_.fs.ListWithContents(path));
    const std::scoped_lock lock(mutex_);
    deletions_.insert(objects.begin(), objects.end());
  });
}

// Only for a directory that would otherwise not be there, since the store may be read-only.
void ObjectPlan::AddMarkers() {
  std::vector<std::string> doubtful;
  for (const std::string& directory : directories_) {
    if (!IsRoot(directory) && !HasPathBelow(completions_, directory) &&
        !HasPathBelow(directories_, directory)) {
      doubtful.push_back(directory);
    }
  }
  ForEachPath(doubtful, [&](std::size_t i) {
    const std::string& directory = doubtful[i];
    const std::optional<FileInfo> found = context_.fs.Stat(directory);
    if (found && !found->is_directory && found->size > 0) {
      throw Error(ErrorCode::kInvalidPath, directory + " is a file, where a directory is needed");
    }
    const std::scoped_lock lock(mutex_);
    const auto put = puts_.lower_bound(directory + "/");
    const bool gets_side_file = put != puts_.end() && IsWithin(put->first, directory);
    if (!gets_side_file && (!found || HasPathBelow(deletions_, directory))) {
      puts_[directory + "/"] = "";
    }
  });
}

// A commit that turned out not to be allowed to delete could be neither finished nor undone. S3
// has no way to ask, but it applies its policies even to the deletion of a key that holds nothing.
void ObjectPlan::CheckMayDeleteObjects() {
  std::map<std::string, std::string> probe_by_directory;
  for (const std::string& path : deletions_) {
    // A marker sorts before its directory's files, so a file is preferred.
    probe_by_directory[ParentPath(path)] = ProbeBeside(path);
  }
  const auto probes = Transformed(probe_by_directory, [](const auto& one) { return one.second; });
  try {
    context_.fs.objects().Delete(probes);
  } catch (const Error& error) {
    throw Error(
        error.code(),
        fmt::format("the statement must delete files, and a trial failed: {}", error.what()),
        error.hint());
  }
}

std::vector<ObjectStep> ObjectPlan::Prepare() {
  using StepKind = ObjectStep::Kind;
  CheckNewDirectories();
  UploadCopies();
  FindDeletedObjects();
  AddMarkers();
  CheckMayDeleteObjects();
  const std::map<std::string, Upload> uploads = uploads_.Finish();

  std::set<std::string> doomed;
  for (const std::string& path : deletions_) {
    doomed.insert(WithMainScheme(path));
  }
  std::vector<ObjectStep> steps;
  for (const std::string& path : completions_) {
    const bool replaces = doomed.erase(WithMainScheme(path)) > 0;
    steps.push_back(
        {replaces ? StepKind::kReplace : StepKind::kComplete, path, "", uploads.at(path)});
  }
  for (const auto& [path, content] : puts_) {
    doomed.erase(WithMainScheme(path));
    steps.push_back({StepKind::kPut, path, content});
  }
  for (const std::string& path : deletions_) {
    if (doomed.erase(WithMainScheme(path)) > 0) {
      steps.push_back({StepKind::kDelete, path});
    }
  }
  return steps;
}

}  // namespace skep
