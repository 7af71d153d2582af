#include "commands/backup/tree_copy.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <atomic>

#include <fmt/format.h>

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

// One insert can give several files the same name, size and time, and a rename can swap them.
std::string StampOf(const FileInfo& file) {
  return fmt::format("{} {} {:x}", file.size, file.modified, file.identity);
}

void SetModified(const std::string& path, std::int64_t nanos) {
  const auto [seconds, rest] = SplitNanos(nanos);
  const std::array<timespec, 2> times = {{{0, UTIME_OMIT}, {seconds, rest}}};
  if (utimensat(AT_FDCWD, path.c_str(), times.data(), 0) != 0) {
    ThrowIoError("set the time of", path);
  }
}

}  // namespace

TreeCopy::TreeCopy(TableContext& source, TableContext& target, Publication& publication,
                   const Manifest& manifest)
    : source_(source),
      target_(target),
      publication_(publication),
      manifest_(manifest),
      home_(JoinPath(target.warehouse, ".skep")),
      existing_(ListAll(target)) {
  for (const auto& [name, file] : existing_) {
    if (!file.is_directory && !manifest.files.contains(name) && !IsHiddenName(BaseName(name))) {
      throw WasTouched(target, name + " has been put there");
    }
  }
  // What is staged has not yet the protection of the directories that it is going to.
  MakePrivate(ParentPath(publication.Stage(home_)));
}

TreeCopy::Tree TreeCopy::ListAll(TableContext& context, const Skips& skips) const {
  struct Directory {
    std::string name;
    std::vector<std::string> way;  // The real paths of it and of those above it.
  };
  const auto real = [&](const std::string& path) {
    return context.occupancy->RealPath(path, Extent::kContents);
  };
  const std::string metastore = context.occupancy->index().MetastoreFile();
  Tree tree;
  std::vector<Directory> level = {{"", {real(target_.warehouse), real(context.warehouse)}}};
  while (!level.empty()) {
    std::vector<Listing> listings(level.size());
    ParallelFor(level.size(), IoThreads(context.warehouse, 2), [&](std::size_t i) {
      context.cancellation.ThrowIfRequested();
      const std::string& name = level[i].name;
      listings[i] =
          context.fs.List(name.empty() ? context.warehouse : JoinPath(context.warehouse, name))
              .value_or(Listing());
    });
    std::vector<Directory> next;
    for (std::size_t i = 0; i < level.size(); ++i) {
      const auto& [parent, way] = level[i];
      for (FileInfo& entry : listings[i]) {
        const std::string_view base = BaseName(entry.path);
        if (IsSkepsOwn(parent, base) ||
            (!metastore.empty() && (entry.path + "-").starts_with(metastore + "-"))) {
          continue;
        }
        const std::string name = parent.empty() ? std::string(base) : JoinPath(parent, base);
        if (entry.is_directory) {
          if (skips && skips(JoinPath(target_.warehouse, name))) {
            continue;
          }
          const std::string target = real(entry.path);
          if (std::ranges::any_of(
                  way, [&](const std::string& above) { return IsWithin(above, target); })) {
            source_.warnings.Add(
                fmt::format("The link {} was left out, because it leads in a circle.", entry.path));
            continue;
          }
          next.emplace_back(name, way).way.push_back(target);
        }
        tree.emplace(name, std::move(entry));
      }
    }
    level = std::move(next);
  }
  return tree;
}

bool TreeCopy::HasCopyOf(const std::string& name, const FileInfo& file) const {
  const auto copy = existing_.find(name);
  const auto listed = manifest_.files.find(name);
  return !file.is_directory && copy != existing_.end() && listed != manifest_.files.end() &&
         listed->second.original == StampOf(file) && copy->second.size == file.size &&
         copy->second.modified == listed->second.copy_modified;
}

bool TreeCopy::WouldEmpty(const std::string& directory) const {
  if (!IsWithin(directory, target_.warehouse) || directory == target_.warehouse) {
    return false;
  }
  const std::string prefix = directory.substr(target_.warehouse.size() + 1) + "/";
  const auto has_files = [&](const Tree& tree) {
    auto at = tree.lower_bound(prefix);
    while (at != tree.end() && at->first.starts_with(prefix) && at->second.is_directory) {
      ++at;
    }
    return at != tree.end() && at->first.starts_with(prefix);
  };
  return has_files(existing_) && !has_files(wanted_);
}

bool TreeCopy::CatchUp(const Skips& skips) {
  wanted_ = ListAll(source_, skips);
  std::vector<const Tree::value_type*> missing;
  for (const auto& item : wanted_) {
    const auto& [name, file] = item;
    const auto staged = staged_.find(name);
    if (!file.is_directory && !HasCopyOf(name, file) &&
        (staged == staged_.end() || StampOf(staged->second) != StampOf(file))) {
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
    return now && now->size == file.size &&
           (IsObjectPath(file.path) || now->modified == file.modified);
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

std::map<std::string, Manifest::File> TreeCopy::Plan(BackupReport& report) {
  std::map<std::string, Manifest::File> files;
  std::set<std::string> removed;
  for (const auto& [name, old] : existing_) {
    const auto wanted = wanted_.find(name);
    const bool stays =
        wanted != wanted_.end() &&
        (old.is_directory ? wanted->second.is_directory : HasCopyOf(name, wanted->second));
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
    if (!file.is_directory) {
      // Some file systems round the time.
      const FileInfo copy =
          is_there ? existing_.at(name) : target_.fs.Stat(staged_.at(name).path).value();
      files[name] = {StampOf(file), copy.modified};
      ++report.files;
      report.bytes += file.size;
    }
  }
  return files;
}

}  // namespace skep
