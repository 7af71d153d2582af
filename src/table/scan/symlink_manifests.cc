#include "table/scan/symlink_manifests.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "base/strings.h"
#include "fs/paths.h"
#include "fs/trees.h"
#include "layout/storage_formats.h"
#include "settings/resources.h"
#include "skep/error.h"
#include "types/utf8.h"

namespace skep {
namespace {

struct ManifestLine {
  const FileSplit* manifest;
  std::string path;
  Listing files;
};

void ReadManifest(FileSystem& fs, const FileSplit& manifest, std::vector<ManifestLine>& lines) {
  constexpr std::int64_t kLargestManifest = 256 << 20;
  if (manifest.file_size > kLargestManifest) {
    throw Error(ErrorCode::kLimitExceeded,
                manifest.path + " is larger than 256 MB, and should be a list of paths");
  }
  std::string text = ReadStart(*fs.Open(manifest.path));
  if (text.find('\0') != std::string::npos) {
    throw Error(ErrorCode::kCorruptFile, manifest.path + " is not a list of paths",
                "The directory of a SymlinkTextInputFormat table holds only such lists, in UTF-8.");
  }
  text.erase(0, text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
  std::ranges::replace(text, '\r', '\n');
  for (const std::string& line : Split(text, '\n')) {
    if (!Trim(line).empty()) {
      lines.push_back({&manifest, std::string(Trim(line)), {}});
    }
  }
}

Listing FilesOfLine(FileSystem& fs, const ManifestLine& line) {
  // As in Hadoop, a path with no scheme is on the file system of the list.
  const std::string& manifest = line.manifest->path;
  const std::string path = line.path.starts_with('/') && IsRemote(manifest)
                               ? ResolveLocation(std::string(RootOf(manifest)) + line.path)
                               : ResolveLocation(line.path, ParentPath(manifest));
  const Listing matches = Glob(fs, path);
  if (matches.empty()) {
    throw Error(ErrorCode::kInvalidPath,
                fmt::format("{} lists {}, and no file matches that", manifest, path),
                "Restore the file, or make the list again.");
  }
  Listing files;
  for (const FileInfo& match : matches) {
    if (match.is_directory) {
      std::ranges::move(ListDataFiles(fs, match.path), std::back_inserter(files));
    } else if (match.path == path || !IsHiddenName(BaseName(match.path))) {
      files.push_back(match);
    }
  }
  return files;
}

}  // namespace

std::vector<FileSplit> FollowManifests(TableContext& context, std::vector<FileSplit> splits) {
  const auto is_data = [](const FileSplit& split) {
    return !HasSymlinkManifests(*split.partition->storage);
  };
  if (std::ranges::all_of(splits, is_data)) {
    return splits;
  }
  std::vector<FileSplit> followed;
  std::vector<ManifestLine> lines;
  for (const FileSplit& split : splits) {
    is_data(split) ? followed.push_back(split) : ReadManifest(context.fs, split, lines);
  }
  ParallelFor(lines.size(), IoThreads(lines.empty() ? "" : lines[0].path), [&](std::size_t i) {
    context.cancellation.ThrowIfRequested();
    lines[i].files = FilesOfLine(context.fs, lines[i]);
  });
  std::map<const Storage*, std::shared_ptr<const Storage>> storages;
  std::map<const Partition*, std::shared_ptr<Partition>> partitions;
  for (const ManifestLine& line : lines) {
    const Partition& listed = *line.manifest->partition;
    std::shared_ptr<const Storage>& storage = storages[listed.storage.get()];
    if (!storage) {
      storage = std::make_shared<const Storage>(StorageOfLinkedFiles(*listed.storage));
    }
    std::shared_ptr<Partition>& partition = partitions[&listed];
    if (!partition) {
      partition = std::make_shared<Partition>(listed);
      partition->storage = storage;
    }
    for (const FileInfo& file : line.files) {
      if (file.size > 0) {
        followed.push_back(FileSplit::Whole(file, partition));
      }
    }
  }
  return followed;
}

}  // namespace skep
