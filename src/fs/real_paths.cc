#include "fs/real_paths.h"

#include <unistd.h>

#include <array>
#include <climits>

#include "base/strings.h"
#include "fs/paths.h"
#include "fs/schemes.h"

namespace skep {
namespace {

constexpr std::size_t kMostLinks = 40;  // Linux gives up here too, so a loop leads nowhere.

std::optional<std::string> LinkTarget(const std::string& path) {
  std::array<char, PATH_MAX> target;
  const ssize_t size = readlink(path.c_str(), target.data(), target.size());
  return size > 0 ? std::optional(std::string(target.data(), size)) : std::nullopt;
}

// Takes the route one name further.
void Descend(Route& route, std::string_view name) {
  if (name.empty() || name == ".") {
    return;
  }
  if (name == "..") {
    route.real = ParentPath(route.real);
    return;
  }
  std::string entry = JoinPath(route.real, name);
  const std::optional<std::string> target = LinkTarget(entry);
  if (!target || route.links.size() >= kMostLinks) {
    route.real = std::move(entry);
    return;
  }
  route.links.push_back(std::move(entry));
  if (target->starts_with('/')) {
    route.real = "/";
  }
  for (const std::string& part : Split(*target, '/')) {
    Descend(route, part);
  }
}

}  // namespace

Route PathResolver::Follow(const std::string& path) {
  if (IsRoot(path)) {
    return {RealRoot(path)};
  }
  if (IsRemote(path)) {
    const std::string root(RootOf(path));
    return {FollowDirectory(root).real + path.substr(root.size())};
  }
  Route route = FollowDirectory(ParentPath(path));
  Descend(route, BaseName(path));
  return route;
}

std::string PathResolver::EntryOf(const std::string& path) {
  const std::string_view name = BaseName(path);
  if (IsRoot(path) || IsRemote(path) || name == "." || name == "..") {
    return Follow(path).real;
  }
  return JoinPath(FollowDirectory(ParentPath(path)).real, name);
}

const Route& PathResolver::FollowDirectory(const std::string& path) {
  const auto found = directories_.find(path);
  return found != directories_.end() ? found->second
                                     : directories_.emplace(path, Follow(path)).first->second;
}

std::string PathResolver::RealRoot(const std::string& path) const {
  const Scheme* scheme = FindScheme(path);
  const auto real_root = scheme != nullptr ? scheme->storage.real_root : nullptr;
  return real_root != nullptr ? real_root(settings_, path) : WithMainScheme(path);
}

std::optional<std::string> LinkFinder::LastLinkIn(const std::string& path) {
  if (IsRemote(path)) {
    return std::string(RootOf(path));
  }
  if (!path.starts_with('/') || IsRoot(path)) {
    return std::nullopt;
  }
  if (LinkTarget(path)) {
    return path;
  }
  const std::string parent = ParentPath(path);
  const auto found = directories_.find(parent);
  return found != directories_.end()
             ? found->second
             : directories_.emplace(parent, LastLinkIn(parent)).first->second;
}

}  // namespace skep
