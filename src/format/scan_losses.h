// What a scan could not show of the values in its files, and the warnings that say so.
#pragma once

#include <map>
#include <mutex>
#include <string>
#include <utility>

#include "base/warnings.h"
#include "skep/type.h"

namespace skep {

// What must precede an ALTER TABLE that makes a change of type that Hive does not take for
// widening.
inline constexpr std::string_view kAllowAnyTypeChange =
    "SET hive.metastore.disallow.incompatible.col.type.changes=false; ";

struct Loss {
  enum class Kind {
    kNull,
    kChanged,
    kTwinNames,  // A column or field matches several of a file's, and shows only one.
  };

  Kind kind;
  std::string sample;  // The stored value, or the names.
  Type declared;       // Of the column, or of the member that had no room.
  Type remedy;         // A type that would show the value. VOID if there is none.
};

Loss TwinNames(const std::string& one, const std::string& other);

// Keeps one loss of each kind for each column: that of the file whose path sorts first. Safe to
// share between threads.
class ScanLosses {
 public:
  void Note(const Field& column, const std::string& path, Loss loss);
  // `table` is its name in a statement.
  void Report(const std::string& table, Warnings& warnings) const;

 private:
  struct Case {
    std::string path;
    bool is_nested = false;
    Loss loss;
  };

  mutable std::mutex mutex_;
  std::map<std::pair<std::string, Loss::Kind>, Case> cases_;  // By the column's name.
};

// One column of one file. All three must outlive it.
struct LossSite {
  ScanLosses* losses;
  const Field* column;
  const std::string* path;

  void Note(Loss loss) const { losses->Note(*column, *path, std::move(loss)); }
};

}  // namespace skep
