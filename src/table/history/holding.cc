#include "table/history/holding.h"

#include <algorithm>

#include "fs/paths.h"
#include "fs/trees.h"
#include "layout/acid_names.h"

namespace skep {
namespace {

bool HoldsNoRows(std::string_view name, const FileInfo& file) {
  return IsHiddenName(name) || (!file.is_directory && IsUnfinishedCopy(name));
}

bool IsVersionDirectory(const TreeView& view, const std::string& directory,
                        const TreeView::Entry& entry, bool keeps_versions) {
  if (!(entry.file.is_directory || entry.is_phantom) || !acid::LooksLikeDirectoryName(entry.name)) {
    return false;
  }
  return keeps_versions || acid::IsPaddedDirectoryName(entry.name) ||
         std::ranges::any_of(view.List(JoinPath(directory, entry.name)).entries,
                             [](const auto& file) { return acid::IsTelltaleFileName(file.name); });
}

void AddEntries(const TreeView& view, const std::string& directory, const std::string& prefix,
                bool keeps_versions, Holding& holding) {
  TreeView::Directory listed = view.List(directory);
  holding.exists = holding.exists || listed.real || !listed.entries.empty();
  holding.has_erased_part = holding.has_erased_part || listed.is_phantom;
  holding.modified = std::max(holding.modified, ModifiedMillis(listed.real.value_or(FileInfo())));
  for (TreeView::Entry& entry : listed.entries) {
    if (HoldsNoRows(entry.name, entry.file)) {
      continue;
    }
    if (prefix.empty() && IsVersionDirectory(view, directory, entry, keeps_versions)) {
      entry.file.is_directory = true;
    } else if (entry.file.is_directory) {
      AddEntries(view, JoinPath(directory, entry.name), prefix + entry.name + "/", keeps_versions,
                 holding);
      continue;
    }
    holding.modified = std::max(holding.modified, ModifiedMillis(entry.file));
    entry.name.insert(0, prefix);
    holding.entries.push_back(std::move(entry));
  }
}

// Digests are stored, so this must not change. It is SplitMix64's last step.
std::uint64_t Mixed(std::uint64_t bits) {
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

std::uint64_t DigestOf(std::string_view name, const FileInfo& file, bool is_object) {
  std::uint64_t digest = 0xcbf29ce484222325;  // FNV-1a
  for (const char c : name) {
    digest = (digest ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  }
  if (!is_object && !file.is_directory) {
    digest = Mixed(Mixed(digest) + file.size) + file.modified;
  }
  return Mixed(digest);
}

}  // namespace

Holding ListHolding(const TreeView& view, const std::string& directory, bool keeps_versions) {
  Holding holding;
  AddEntries(view, directory, "", keeps_versions, holding);
  return holding;
}

std::int64_t LastChangeOf(const Holding& holding, const Partition& partition) {
  const std::optional<Statistics>& recorded = partition.statistics;
  if (!IsObjectPath(partition.location)) {
    return holding.exists || (recorded && recorded->files == 0) ? holding.modified : INT64_MAX;
  }
  // A prefix has no time that would show a deletion.
  const bool has_versions = std::ranges::any_of(
      holding.entries, [](const HeldEntry& entry) { return entry.file.is_directory; });
  const bool has_shrunk =
      recorded && !has_versions && std::ssize(holding.entries) < recorded->files;
  return has_shrunk ? INT64_MAX : holding.modified;
}

std::string PathOfEntry(const std::string& directory, const HeldEntry& entry) {
  return entry.name.empty() ? directory : JoinPath(directory, entry.name);
}

std::int64_t ModifiedMillis(const FileInfo& file) {
  return file.modified / 1'000'000;
}

Fingerprint FingerprintOf(std::span<const HeldEntry> entries, const std::string& directory) {
  const bool is_object = IsObjectPath(directory);
  std::uint64_t sum = 0;
  for (const HeldEntry& entry : entries) {
    sum += DigestOf(entry.name, entry.file, is_object);
  }
  return {.entries = std::ssize(entries), .digest = static_cast<std::int64_t>(sum)};
}

std::optional<Fingerprint> FingerprintOfFiles(const Listing& entries,
                                              const std::string& directory) {
  const bool is_object = IsObjectPath(directory);
  Fingerprint total;
  for (const FileInfo& file : entries) {
    if (const std::string_view name = BaseName(file.path); !HoldsNoRows(name, file)) {
      if (file.is_directory) {
        return std::nullopt;
      }
      total = Sum(total, {1, 0, static_cast<std::int64_t>(DigestOf(name, file, is_object))});
    }
  }
  return total;
}

Fingerprint Sum(const Fingerprint& left, const Fingerprint& right) {
  const auto digest =
      static_cast<std::uint64_t>(left.digest) + static_cast<std::uint64_t>(right.digest);
  return {left.entries + right.entries, left.bytes + right.bytes,
          static_cast<std::int64_t>(digest)};
}

std::int64_t BytesOf(FileSystem& fs, const HeldEntry& entry) {
  if (!entry.file.is_directory) {
    return entry.file.size;
  }
  std::int64_t bytes = 0;
  for (const FileInfo& file : DataFilesAmong(fs, {entry.file})) {
    bytes += file.path.ends_with(acid::kFlushLengthSuffix) ? 0 : file.size;
  }
  return bytes;
}

bool MatchesApartFromLaterWrites(std::vector<HeldEntry> entries, const std::string& directory,
                                 const Fingerprint& expected) {
  if (std::ssize(entries) > expected.entries) {
    std::ranges::stable_sort(entries, {}, [](const HeldEntry& entry) {
      const auto name =
          entry.file.is_directory ? acid::ParseDirectoryName(entry.name) : std::nullopt;
      return std::tuple(name.has_value(), entry.file.modified, name ? name->last : acid::kNoWrite);
    });
    if (!entries[expected.entries].file.is_directory) {
      return false;
    }
    entries.resize(expected.entries);
  }
  return FingerprintOf(entries, directory).Matches(expected);
}

}  // namespace skep
