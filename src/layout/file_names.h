// Names of tables' directories and of plain data files. Does no I/O.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace skep {

// Throws unless the name of a database or table is letters, digits and '_' only. That is Hive's
// rule, and it keeps the directory of that name inside its parent.
void CheckObjectName(std::string_view what, std::string_view name);

// For example "000003_0", for the fourth file of a write or for bucket 3.
std::string DataFileName(int number);
// The number in "000003_0_copy_1" or "bucket_00003".
std::optional<int> BucketOfFile(std::string_view name);

// The names that are taken in one directory.
class TakenNames {
 public:
  void Add(std::string_view name) { last_copies_.try_emplace(std::string(name)); }
  // `name` if it is free, or else the first free "stem_copy_N.extension". Adds it.
  std::string TakeFree(const std::string& name);

 private:
  std::map<std::string, int> last_copies_;  // For each name, the N up to which none is free.
};

}  // namespace skep
