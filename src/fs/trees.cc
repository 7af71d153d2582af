#include "fs/trees.h"

#include <fnmatch.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/strings.h"
#include "fs/paths.h"
#include "settings/resources.h"
#include "skep/error.h"

namespace skep {
namespace {

void AddDataFiles(FileSystem& fs, Listing entries, Listing& files) {
  for (FileInfo& entry : entries) {
    if (IsHiddenName(BaseName(entry.path)) ||
        (!entry.is_directory && IsUnfinishedCopy(entry.path))) {
      continue;
    }
    if (!entry.is_directory) {
      files.push_back(std::move(entry));
    } else if (auto inner = EntriesOf(fs, entry)) {
      AddDataFiles(fs, std::move(*inner), files);
    }
  }
}

void ExpandBraces(const std::string& pattern, std::set<std::string>& patterns) {
  constexpr std::size_t kMostPatterns = 10'000;
  const std::size_t close = pattern.find('}');
  const std::size_t open = close == std::string::npos ? close : pattern.rfind('{', close);
  if (open == std::string::npos) {
    patterns.insert(pattern);
    return;
  }
  for (const std::string& choice : Split(pattern.substr(open + 1, close - open - 1), ',')) {
    if (patterns.size() > kMostPatterns) {
      throw Error(ErrorCode::kLimitExceeded, "the path has too many {...} alternatives");
    }
    ExpandBraces(pattern.substr(0, open) + choice + pattern.substr(close + 1), patterns);
  }
}

std::vector<std::string> MatchNames(FileSystem& fs, const std::vector<std::string>& directories,
                                    const std::string& pattern) {
  std::vector<std::string> matches;
  for (const std::string& directory : directories) {
    if (pattern.find_first_of("*?[") == std::string::npos) {
      matches.push_back(JoinPath(directory, pattern));
      continue;
    }
    for (FileInfo& entry : fs.List(directory).value_or(Listing())) {
      const std::string name(BaseName(entry.path));
      // A partition column's name may start with an underscore.
      const bool is_asked_for = pattern.starts_with('_') && name.find('=') != std::string::npos;
      if (entry.path != directory && (!IsHiddenName(name) || is_asked_for) &&
          fnmatch(pattern.c_str(), name.c_str(), 0) == 0) {
        matches.push_back(std::move(entry.path));
      }
    }
  }
  return matches;
}

void AddObjects(const std::string& path, const Listing& entries,
                std::vector<std::string>& objects) {
  for (const FileInfo& entry : entries) {
    if (entry.is_directory) {
      AddObjects(entry.path, *entry.contents, objects);
    } else {
      objects.push_back(entry.path);
    }
  }
  const bool is_file = entries.size() == 1 && entries[0].path == path;
  if (!is_file && !IsRoot(path)) {
    objects.push_back(path + "/");
  }
}

void AddLeaves(FileSystem& fs, const Listing& entries, Listing& leaves) {
  for (const FileInfo& entry : entries) {
    const Listing inner = entry.is_directory ? EntriesOf(fs, entry).value_or(Listing()) : Listing();
    if (inner.empty()) {
      leaves.push_back(entry);
    }
    AddLeaves(fs, inner, leaves);
  }
}

}  // namespace

std::optional<Listing> EntriesOf(FileSystem& fs, const FileInfo& directory) {
  return directory.contents ? *directory.contents : fs.List(directory.path);
}

Listing ListLeaves(FileSystem& fs, const std::string& path) {
  const std::optional<Listing> entries = fs.ListWithContents(path);
  if (entries && entries->empty()) {
    return {{path, 0, true}};
  }
  Listing leaves;
  AddLeaves(fs, entries.value_or(Listing()), leaves);
  return leaves;
}

std::vector<std::string> ObjectsAmong(const std::string& path,
                                      const std::optional<Listing>& entries) {
  std::vector<std::string> objects;
  if (entries) {
    AddObjects(path, *entries, objects);
  }
  return objects;
}

std::string ReadStart(InputFile& file, std::int64_t most) {
  std::string content(static_cast<std::size_t>(std::min(file.size(), most)), '\0');
  file.ReadAt(0, content);
  return content;
}

void CopyContent(InputFile& source, OutputFile& target) {
  constexpr std::int64_t kChunkBytes = 1 << 20;
  std::string buffer;
  for (std::int64_t offset = 0; offset < source.size(); offset += kChunkBytes) {
    buffer.resize(static_cast<std::size_t>(std::min(kChunkBytes, source.size() - offset)));
    source.ReadAt(offset, buffer);
    target.Append(buffer);
  }
  target.Close();
}

void CopyTree(FileSystem& fs, const std::string& from, const std::string& to) {
  const Listing leaves = ListLeaves(fs, from);
  if (leaves.empty()) {
    throw Error(ErrorCode::kIo, "cannot copy " + from + ", which does not exist");
  }
  for (const FileInfo& leaf : leaves) {
    const std::string path = to + leaf.path.substr(from.size());
    if (leaf.is_directory) {
      MakeDirectories(fs, path);
    } else {
      MakeDirectories(fs, ParentPath(path));
      fs.Copy(leaf.path, path);
      fs.SyncDirectory(ParentPath(path));
    }
  }
}

std::optional<TreeSize> MeasureLocalTree(const std::string& path) {
  TreeSize size;
  const auto add = [&](const std::filesystem::directory_entry& entry) {
    const bool is_link = entry.is_symlink();
    size.files += is_link || !entry.is_directory() ? 1 : 0;
    size.bytes +=
        !is_link && entry.is_regular_file() ? static_cast<std::int64_t>(entry.file_size()) : 0;
  };
  try {
    const std::filesystem::directory_entry top(path);
    if (!top.is_symlink() && !top.exists()) {
      return std::nullopt;
    }
    add(top);
    if (size.files == 0) {
      std::ranges::for_each(std::filesystem::recursive_directory_iterator(path), add);
    }
  } catch (const std::filesystem::filesystem_error&) {
    return std::nullopt;
  }
  return size;
}

void ForEachPath(std::span<const std::string> paths, const std::function<void(std::size_t)>& work) {
  ParallelFor(paths.size(), paths.empty() ? 1 : IoThreads(paths[0]), work);
}

std::size_t IoThreads(std::string_view path, std::size_t local) {
  constexpr std::size_t kRemoteThreads = 32;
  return IsRemote(path) ? kRemoteThreads : local;
}

std::size_t ThreadsToOpenAll(std::string_view path, const Settings& settings) {
  constexpr std::size_t kLeastLocalThreads = 8;
  return IoThreads(path, std::max(ThreadCount(settings), kLeastLocalThreads));
}

Listing ListDataFiles(FileSystem& fs, const std::string& directory) {
  return DataFilesAmong(fs, fs.ListWithContents(directory).value_or(Listing()));
}

Listing DataFilesAmong(FileSystem& fs, Listing entries) {
  Listing files;
  AddDataFiles(fs, std::move(entries), files);
  return files;
}

Listing Glob(FileSystem& fs, const std::string& pattern) {
  if (auto literal = fs.Stat(pattern)) {
    return {std::move(*literal)};
  }
  std::set<std::string> patterns;
  ExpandBraces(pattern, patterns);
  std::set<std::string> paths;
  for (const std::string& alternative : patterns) {
    const std::string root(RootOf(alternative));
    std::vector<std::string> matches = {root};
    for (const std::string& part : Split(alternative.substr(root.size()), '/')) {
      matches = part.empty() ? matches : MatchNames(fs, matches, part);
    }
    paths.insert(matches.begin(), matches.end());
  }
  Listing found;
  for (const std::string& path : paths) {
    if (auto info = fs.Stat(path)) {
      found.push_back(std::move(*info));
    }
  }
  return found;
}

std::vector<std::string> MissingDirectories(FileSystem& fs, const std::string& path) {
  std::vector<std::string> missing;
  std::string directory = path;
  std::optional<FileInfo> info;
  for (; !(info = fs.Stat(directory)); directory = ParentPath(directory)) {
    if (IsRoot(directory)) {
      throw Error(ErrorCode::kInvalidPath, directory + " does not exist");
    }
    missing.push_back(directory);
  }
  if (!info->is_directory) {
    throw Error(ErrorCode::kInvalidPath, directory + " is a file, where a directory is needed");
  }
  std::ranges::reverse(missing);
  return missing;
}

void MakeDirectories(FileSystem& fs, const std::string& path) {
  for (const std::string& directory : MissingDirectories(fs, path)) {
    fs.MakeDirectory(directory);
    fs.SyncDirectory(ParentPath(directory));
  }
}

}  // namespace skep
