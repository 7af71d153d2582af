// Recognises the files of Delta Lake, Iceberg and their kin. Only such a table's log says which of
// its files and rows still count, so reading them all would bring back old and deleted rows.
#pragma once

#include <set>
#include <string>
#include <string_view>

#include "fs/tree_listing.h"
#include "model/table.h"

namespace skep {

// Each method throws kUnsupported, naming the kind of table, as soon as one is found.
class OtherTableSearch {
 public:
  explicit OtherTableSearch(FileSystem& fs) : fs_(fs) {}

  // For an entry that a listing has shown. Does no I/O.
  void Meet(std::string_view directory, std::string_view name);
  void Meet(const std::string& path, const TreeNode& tree);
  // For a directory that has not been listed, and may be such a table or a part of one.
  void Suspect(const std::string& directory);
  // For a directory that may be a partition of such a table, or its `data`.
  void SuspectParents(std::string directory);
  // Looks into the suspects, all at once.
  void Finish();

 private:
  FileSystem& fs_;
  std::set<std::string> suspects_;
};

// The files may be those of a table that lies anywhere from `top` down, or that `top` is a part of.
void RefuseOtherTables(FileSystem& fs, const Listing& files, const std::string& top);

// Whether a table was pointed at files that may be those of such a table: ORC or Parquet.
bool MayLieInOtherTable(const Table& table, const std::string& warehouse);

}  // namespace skep
