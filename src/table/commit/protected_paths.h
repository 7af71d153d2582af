// The places that no statement deletes, whatever table has been pointed at them.
#pragma once

#include <sys/types.h>

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "table/occupancy.h"

namespace skep {

class ProtectedPaths {
 public:
  ProtectedPaths(const std::string& warehouse, Occupancy& occupancy)
      : warehouse_(warehouse), occupancy_(occupancy) {}

  // Why the real path may be neither deleted nor emptied, such as "holds the home directory".
  std::optional<std::string> Find(const std::string& real);

 private:
  struct Kept {
    std::string real;
    std::string what;
  };

  void KeepTheUsual();
  void KeepHomeOf(uid_t user);
  void Keep(const std::string& path, const std::string& what);

  const std::string& warehouse_;
  Occupancy& occupancy_;
  std::vector<Kept> kept_;
  std::set<uid_t> users_;
  std::string own_directory_;   // The warehouse's .skep
  std::string metastore_file_;  // Empty if there is none.
};

}  // namespace skep
