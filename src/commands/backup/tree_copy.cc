#include "commands/backup/tree_copy.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <atomic>

#include "fs/file_descriptor.h"
#include "fs/local_access.h"
#include "fs/paths.h"
#include "fs/trees.h"
#include "settings/resources.h"
#include "types/datetime.h"

namespace skep {
namespace {

constexpr std::size_t kCopiesAtOnce = 8;  // They mostly wait for the disk.

// The metastore, the trash, and what running statements have staged.
bool IsSkepsOwn(const std::string& directory, std::string_view name) {
  return name.starts_with(".skep-") || name.starts_with(".skep_trash_") ||
         (directory.empty() && (name == ".skep" || name == "lost+found"));
}

bool IsSameFile(const FileInfo& left, const FileInfo& right) {
  return !left.is_directory && !right.is_directory && left.size == right.size &&
         left.modified == right.modified;
}

void SetModified(const std::string& path, std::int64_t nanos) {
  const auto [seconds, rest] = SplitNanos(nanos);
  const std::array<timespec, 2> times = {{{0, UTIME_OMIT}, {seconds, rest}}};
  if (utimensat(AT_FDCWD, path.c_str(), times.data(), 0) != 0) {
    ThrowIoError("set the time of", path);
  }
}

}  // namespace

TreeCopy::TreeCopy(TableContext& source, TableContext& target, Publication& publication)
    : source_(source),
      target_(target),
      publication_(publication),
      home_(JoinPath(target.warehouse, ".skep")),
      existing_(ListAll(target)) {
  // What is staged has not yet the protection of the directories that it is going to.
  MakePrivate(ParentPath(publication.Stage(home_)));
}

TreeCopy::Tree TreeCopy::ListAll(TableContext& context) {
  const std::string metastore = context.occupancy->index().MetastoreFile();
  Tree tree;
  for (std::vector<std::string> level = {""}; !level.empty();) {
    std::vector<Listing> listings(level.size());
    ParallelFor(level.size(), IoThreads(context.warehouse, 2), [&](std::size_t i) {
      context.cancellation.ThrowIfRequested();
      const std::string path =
          level[i].empty() ? context.warehouse : JoinPath(context.warehouse, level[i]);
      listings[i] = context.fs.List(path).value_or(Listing());
    });
    std::vector<std::string> next;
    for (std::size_t i = 0; i < level.size(); ++i) {
      for (FileInfo& entry : listings[i]) {
        const std::string_view base = BaseName(entry.path);
        if (IsSkepsOwn(level[i], base) ||
            (!metastore.empty() && (entry.path + "-").starts_with(metastore + "-"))) {
          continue;
        }
        const std::string name = level[i].empty() ? std::string(base) : JoinPath(level[i], base);
        if (entry.is_directory) {
          next.push_back(name);
        }
        tree.emplace(name, std::move(entry));
      }
    }
    level = std::move(next);
  }
  return tree;
}

bool TreeCopy::HasCopyOf(const std::string& name, const FileInfo& file) const {
  const auto found = existing_.find(name);
  return found != existing_.end() && IsSameFile(found->second, file);
}

bool TreeCopy::CatchUp() {
  wanted_ = ListAll(source_);
  std::vector<const Tree::value_type*> missing;
  for (const auto& item : wanted_) {
    const auto& [name, file] = item;
    const auto staged = staged_.find(name);
    if (!file.is_directory && !HasCopyOf(name, file) &&
        (staged == staged_.end() || !IsSameFile(staged->second, file))) {
      missing.push_back(&item);
    }
  }
  std::atomic<bool> is_steady = true;
  ParallelFor(missing.size(), kCopiesAtOnce, [&](std::size_t i) {
    source_.cancellation.ThrowIfRequested();
    if (!Stage(missing[i]->first, missing[i]->second)) {
      is_steady = false;
    }
  });
  return is_steady;
}

bool TreeCopy::Stage(const std::string& name, const FileInfo& file) {
  const auto is_unchanged = [&] {
    const std::optional<FileInfo> now = source_.fs.Stat(file.path);
    return now && (IsObjectPath(file.path) ? now->size == file.size : IsSameFile(*now, file));
  };
  FileInfo copy = file;
  copy.path = publication_.Stage(home_);
  try {
    if (file.size == 0) {  // It may be a pipe or a socket, which cannot be read.
      target_.fs.Create(copy.path)->Close();
    } else if (IsRemote(file.path)) {
      CopyContent(*source_.fs.Open(file.path), *target_.fs.Create(copy.path));
    } else {
      target_.fs.Copy(file.path, copy.path);
    }
    CopyPermissions(file, copy.path);
    SetModified(copy.path, file.modified);
  } catch (const Error&) {
    if (is_unchanged()) {
      throw;
    }
    return false;
  }
  if (!is_unchanged()) {
    return false;
  }
  const std::scoped_lock lock(mutex_);
  staged_[name] = std::move(copy);
  return true;
}

// Those of a remote store mean nothing here, so its copy is private as a whole.
void TreeCopy::CopyPermissions(const FileInfo& model, const std::string& path) const {
  if (!IsRemote(model.path)) {
    CopyAccessRules(model.path, path);
  }
}

void TreeCopy::Plan(BackupReport& report) {
  std::set<std::string> removed;
  for (const auto& [name, old] : existing_) {
    const auto wanted = wanted_.find(name);
    const bool stays =
        wanted != wanted_.end() &&
        (old.is_directory ? wanted->second.is_directory : IsSameFile(old, wanted->second));
    if (!stays && removed.insert(old.path).second && !removed.contains(ParentPath(old.path))) {
      publication_.DeleteCopy(old.path, home_);
    }
  }
  for (const auto& [name, file] : wanted_) {
    const std::string path = JoinPath(target_.warehouse, name);
    const bool is_there = existing_.contains(name) && !removed.contains(path);
    if (is_there) {
      if (!IsRemote(file.path) && !HaveSameAccess(file.path, path)) {
        CopyPermissions(file, path);
      }
    } else if (file.is_directory) {
      const std::string staged = publication_.Stage(home_);
      target_.fs.MakeDirectory(staged);
      CopyPermissions(file, staged);
      publication_.Move(staged, path);
    } else {
      publication_.Move(staged_.at(name).path, path);
      ++report.copied_files;
      report.copied_bytes += file.size;
    }
    report.files += file.is_directory ? 0 : 1;
    report.bytes += file.is_directory ? 0 : file.size;
  }
}

}  // namespace skep
