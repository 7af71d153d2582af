// What a partition's directory holds that a reader could take rows from, and its fingerprint.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "metastore/history.h"
#include "table/history/tree_view.h"

namespace skep {

// A data file, named by its path below the directory. Or a base or a delta, which is taken whole,
// since it never changes, and which alone has `file.is_directory`.
using HeldEntry = TreeView::Entry;

struct Holding {
  std::vector<HeldEntry> entries;
  bool exists = false;
  bool has_erased_part = false;  // A directory whose entries cannot even be named.
  std::int64_t modified = 0;     // The latest of its files and directories, in milliseconds.
};

Holding ListHolding(const TreeView& view, const std::string& directory, bool keeps_versions);

// No file of the partition came or went after this, as far as times and statistics can tell.
std::int64_t LastChangeOf(const Holding& holding, const Partition& partition);

std::string PathOfEntry(const std::string& directory, const HeldEntry& entry);
std::int64_t ModifiedMillis(const FileInfo& file);

// Of the names, sizes and times. An object has only its name, since a copy gets a new time. It
// leaves the bytes at 0, because those of bases and deltas take further listings.
Fingerprint FingerprintOf(std::span<const HeldEntry> entries, const std::string& directory);
// The same straight from a listing, if that has no directory to look into.
std::optional<Fingerprint> FingerprintOfFiles(const Listing& entries, const std::string& directory);
// That of the entries of both.
Fingerprint Sum(const Fingerprint& left, const Fingerprint& right);
std::int64_t BytesOf(FileSystem& fs, const HeldEntry& entry);

// Whether they are what the fingerprint stands for, plus perhaps some later bases and deltas. Other
// engines add those under write ids, which say when they count.
bool MatchesApartFromLaterWrites(std::vector<HeldEntry> entries, const std::string& directory,
                                 const Fingerprint& expected);

}  // namespace skep
