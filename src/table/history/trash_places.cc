#include "table/history/trash_places.h"

#include <fmt/format.h>

#include "base/strings.h"
#include "fs/paths.h"
#include "fs/trees.h"

namespace skep {
namespace {

constexpr std::string_view kSiblingStart = "/.skep_trash_";

// HDFS cannot be asked beforehand whether this user may write somewhere.
std::optional<std::string> UnlessDenied(const std::string& path,
                                        const std::function<std::string()>& make) {
  try {
    return make();
  } catch (const Error& error) {
    if (IsRemote(path) &&
        std::string_view(error.what()).find("Permission denied") != std::string_view::npos) {
      return std::nullopt;
    }
    throw;
  }
}

}  // namespace

std::optional<std::string> TrashPlaces::Place(const Request& request) {
  const auto [mirror, is_new] = mirrors_.try_emplace({request.entry, ParentPath(request.path)});
  if (is_new) {
    mirror->second = MirrorOf(request);
  }
  return mirror->second ? std::optional(JoinPath(*mirror->second, BaseName(request.path)))
                        : std::nullopt;
}

std::optional<std::string> TrashPlaces::MirrorOf(const Request& request) {
  const std::string& entry = request.entry;
  const std::string real_parent = RealPathOf(ParentPath(request.path));
  if (ReachesWarehouse(real_parent)) {
    std::string base = real_parent;
    const std::string warehouse = WithMainScheme(RealPathOf(context_.warehouse));
    while (!IsWithin(warehouse, WithMainScheme(base))) {
      base = ParentPath(base);
    }
    if (auto mirror = UnlessDenied(root_, [&] {
          MakeRoot();
          std::string top = JoinPath(root_, entry);
          if (!request.has_one_parent || !AreAllLikeRoot(base, real_parent)) {
            return MakeMirror(entry, top, base, real_parent);
          }
          if (!announce_(top, ParentPath(request.path))) {
            MakeLike(top, root_);
          }
          directories_[entry] = {top};
          return top;
        })) {
      return mirror;
    }
  }
  if (request.own_directory.empty()) {
    return std::nullopt;
  }
  // Of a directory that goes whole, only the way to it counts: it may be a link.
  const std::string beside = request.own_directory == request.path
                                 ? real_parent
                                 : ParentPath(RealPathOf(request.own_directory));
  const std::string base = IsWithin(real_parent, beside) ? beside : ParentPath(real_parent);
  if (!context_.TrustedFs().CanRename(real_parent, base)) {
    return std::nullopt;
  }
  return UnlessDenied(base, [&] {
    return MakeMirror(entry, JoinPath(base, fmt::format("{}{}", kSiblingStart.substr(1), entry)),
                      base, real_parent);
  });
}

bool TrashPlaces::AreAllLikeRoot(const std::string& base, std::string real_parent) {
  if (IsRemote(root_)) {
    return false;
  }
  FileSystem& fs = context_.TrustedFs();
  const std::optional<std::string> rules = fs.AccessRules(root_);
  while (real_parent != base && fs.AccessRules(real_parent) == rules) {
    real_parent = ParentPath(real_parent);
  }
  return real_parent == base;
}

bool TrashPlaces::ReachesWarehouse(const std::string& real_parent) {
  if (RootOf(WithMainScheme(real_parent)) != RootOf(WithMainScheme(root_))) {
    return false;
  }
  FileSystem& fs = context_.TrustedFs();
  std::string existing = IsRemote(root_) ? context_.warehouse : root_;
  while (!IsObjectPath(existing) && !IsRoot(existing) && !fs.Stat(existing)) {
    existing = ParentPath(existing);
  }
  return fs.CanRename(real_parent, existing);
}

// All who write to the warehouse share it.
void TrashPlaces::MakeRoot() {
  if (!IsObjectPath(root_) && made_.insert(root_).second) {
    for (const std::string& directory : MissingDirectories(context_.TrustedFs(), root_)) {
      MakeLike(directory, IsWithin(context_.warehouse, directory) ? "" : ParentPath(directory));
    }
  }
}

std::string TrashPlaces::MakeMirror(const std::string& entry, const std::string& stem,
                                    const std::string& base, const std::string& real_parent) {
  auto known = by_stem_and_base_.find({stem, base});
  if (known == by_stem_and_base_.end()) {
    std::vector<std::string>& directories = directories_[entry];
    const std::string top =
        directories.empty() ? stem : fmt::format("{}-{}", stem, directories.size() + 1);
    announce_(top, "");
    MakeLike(top, ParentPath(top) == root_ ? root_ : "");
    directories.push_back(top);
    known = by_stem_and_base_.insert({{stem, base}, top}).first;
  }
  std::string mirror = known->second;
  std::string original = base;
  for (const std::string& name : Split(std::string_view(real_parent).substr(base.size()), '/')) {
    if (!name.empty()) {
      mirror = JoinPath(mirror, name);
      original = JoinPath(original, name);
      if (made_.insert(mirror).second) {
        MakeLike(mirror, original);
      }
    }
  }
  return mirror;
}

void TrashPlaces::MakeLike(const std::string& path, const std::string& model) {
  if (IsObjectPath(path)) {
    return;
  }
  FileSystem& fs = context_.TrustedFs();
  model.empty() ? fs.MakeDirectory(path) : fs.MakeDirectoryLike(path, model);
  unsynced_.insert(ParentPath(path));
}

std::string TrashPlaces::RealPathOf(const std::string& path) {
  return IsRemote(path) ? path : resolver_.Follow(path).real;
}

bool IsInTrash(const std::string& path) {
  return (path.find("/.skep/trash/") != std::string::npos ||
          path.find(kSiblingStart) != std::string::npos) &&
         (path + "/").find("/../") == std::string::npos &&
         (path + "/").find("/./") == std::string::npos && !path.ends_with('/');
}

}  // namespace skep
