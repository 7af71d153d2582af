#include "table/history/tree_view.h"

#include <algorithm>

#include "fs/paths.h"

namespace skep {
namespace {

// The keys below a directory lie between these two, since '0' follows '/'.
auto RangeBelow(auto& sources, const std::string& directory) {
  return std::pair(sources.lower_bound(directory + "/"), sources.lower_bound(directory + "0"));
}

}  // namespace

void TreeView::Remember(const std::string& directory, std::shared_ptr<const Listing> entries) {
  listed_->directories[directory] = std::move(entries);
}

TreeView::Source TreeView::SourceOf(const std::string& path) const {
  for (std::string above = path; !sources_.empty() && !IsRoot(above); above = ParentPath(above)) {
    if (const auto found = sources_.find(above); found != sources_.end()) {
      return {found->second.kind, found->second.path + path.substr(above.size())};
    }
  }
  return {Source::Kind::kReal, path};
}

TreeView::Sources TreeView::TakeBelow(const std::string& path) {
  Sources taken;
  for (auto [at, end] = RangeBelow(sources_, path); at != end;) {
    taken.insert(sources_.extract(at++));
  }
  return taken;
}

void TreeView::Set(const std::string& path, Source source) {
  TakeBelow(path);
  sources_[path] = std::move(source);
}

void TreeView::Move(const std::string& from, const std::string& to) {
  Source source = SourceOf(from);
  Sources below = TakeBelow(from);
  Remove(from);
  Set(to, std::move(source));
  for (auto& [path, inner] : below) {
    sources_[to + path.substr(from.size())] = std::move(inner);
  }
}

std::shared_ptr<const Listing> TreeView::ListReal(const std::string& directory) const {
  std::unique_lock lock(listed_->mutex);
  if (const auto known = listed_->directories.find(directory);
      known != listed_->directories.end()) {
    return known->second;
  }
  lock.unlock();
  std::optional<Listing> entries = fs_.List(directory);
  auto listed = entries ? std::make_shared<const Listing>(std::move(*entries)) : nullptr;
  lock.lock();
  return listed_->directories.try_emplace(directory, std::move(listed)).first->second;
}

std::optional<FileInfo> TreeView::FindReal(const std::string& path) const {
  const std::shared_ptr<const Listing> siblings = ListReal(ParentPath(path));
  if (!siblings) {
    return std::nullopt;
  }
  const auto found = std::ranges::lower_bound(*siblings, path, {}, &FileInfo::path);
  return found != siblings->end() && found->path == path ? std::optional(*found) : std::nullopt;
}

void TreeView::ApplyMoves(const std::string& path, std::vector<Entry>& entries) const {
  const auto [first, end] = RangeBelow(sources_, path);
  std::map<std::string, std::optional<Entry>> changed;
  std::vector<std::string> implied;  // Directories that must exist, to hold what is below them.
  for (auto at = first; at != end; ++at) {
    const Source& source = at->second;
    const std::string rest = at->first.substr(path.size() + 1);
    if (const std::size_t slash = rest.find('/'); slash != std::string::npos) {
      if (source.kind != Source::Kind::kNothing) {
        implied.push_back(rest.substr(0, slash));
      }
    } else if (source.kind == Source::Kind::kPhantom) {
      changed[rest] = Entry{rest, {at->first}, /*is_phantom=*/true};
    } else {
      auto file = source.kind == Source::Kind::kReal ? FindReal(source.path) : std::nullopt;
      changed[rest] = file ? std::optional(Entry{rest, std::move(*file)}) : std::nullopt;
    }
  }
  for (const std::string& name : implied) {
    const bool is_there = changed.contains(name)
                              ? changed[name].has_value()
                              : std::ranges::binary_search(entries, name, {}, &Entry::name);
    if (!is_there) {
      changed[name] = Entry{name, {JoinPath(path, name), 0, /*is_directory=*/true}};
    }
  }
  std::erase_if(entries, [&](const Entry& entry) { return changed.contains(entry.name); });
  const auto unchanged = std::ssize(entries);
  for (auto& [name, entry] : changed) {
    if (entry) {
      entries.push_back(std::move(*entry));
    }
  }
  std::ranges::inplace_merge(entries, entries.begin() + unchanged, {}, &Entry::name);
}

TreeView::Directory TreeView::List(const std::string& path) const {
  const Source source = SourceOf(path);
  Directory directory{.is_phantom = source.kind == Source::Kind::kPhantom};
  if (const auto files = source.kind == Source::Kind::kReal ? ListReal(source.path) : nullptr) {
    directory.real = IsObjectPath(source.path) ? FileInfo{source.path} : fs_.Stat(source.path);
    directory.entries.reserve(files->size());
    for (const FileInfo& file : *files) {
      directory.entries.push_back(
          {std::string(file.path == source.path ? "" : BaseName(file.path)), file});
    }
  }
  ApplyMoves(path, directory.entries);
  return directory;
}

}  // namespace skep
