#include "table/commit/protected_paths.h"

#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <filesystem>

#include "fs/paths.h"
#include "settings/resources.h"

namespace skep {
namespace {

// On HDFS each user's is /user/NAME.
bool HoldsHdfsHome(const std::string& real) {
  const std::string homes = JoinPath(RootOf(real), "user");
  return IsRemote(real) && !IsObjectPath(real) &&
         (IsWithin(homes, real) || ParentPath(real) == homes);
}

}  // namespace

std::optional<std::string> ProtectedPaths::Find(const std::string& real) {
  if (kept_.empty()) {
    KeepTheUsual();
  }
  // Asking for every user could take minutes, and a home directory belongs to its user.
  if (struct stat status{}; !IsRemote(real) && lstat(real.c_str(), &status) == 0) {
    KeepHomeOf(status.st_uid);
  }
  for (const Kept& kept : kept_) {
    if (IsWithin(kept.real, real)) {
      return "holds " + kept.what;
    }
  }
  if (HoldsHdfsHome(real)) {
    return "holds a home directory";
  }
  // SQLite's log and the like lie beside its file, under longer names.
  const bool is_beside = !metastore_file_.empty() && real.starts_with(metastore_file_ + "-");
  if (is_beside || IsWithin(real, own_directory_)) {
    return "is a part of the metastore";
  }
  return std::nullopt;
}

void ProtectedPaths::KeepTheUsual() {
  Keep(warehouse_, "the warehouse itself");
  own_directory_ = occupancy_.Follow(JoinPath(warehouse_, ".skep")).real;
  Keep(JoinPath(warehouse_, ".skep"), "the metastore");
  if (const std::string file = occupancy_.index().MetastoreFile(); !file.empty()) {
    metastore_file_ = occupancy_.Follow(file).real;
    Keep(file, "the metastore");
  }
  if (const char* home = std::getenv("HOME"); home != nullptr && *home == '/') {
    Keep(ResolveLocation(home), "the home directory");
  }
  std::error_code deleted;
  if (const std::string working = std::filesystem::current_path(deleted); !deleted) {
    Keep(working, "the working directory");
    Keep(ResolveLocation(SpillDirectory()), "the directory for temporary files");
  }
  Keep("/tmp", "the directory for temporary files");
  Keep("/home", "the home directories");
  KeepHomeOf(geteuid());
}

void ProtectedPaths::KeepHomeOf(uid_t user) {
  if (!users_.insert(user).second) {
    return;
  }
  std::array<char, 16384> buffer{};
  passwd entry{};
  passwd* found = nullptr;
  getpwuid_r(user, &entry, buffer.data(), buffer.size(), &found);
  if (found != nullptr && *found->pw_dir == '/') {
    Keep(ResolveLocation(found->pw_dir), std::string("the home directory of ") + found->pw_name);
  }
}

void ProtectedPaths::Keep(const std::string& path, const std::string& what) {
  Route route = occupancy_.Follow(path);
  kept_.push_back({std::move(route.real), what});
  for (std::string& link : route.links) {
    kept_.push_back({std::move(link), what});
  }
}

}  // namespace skep
