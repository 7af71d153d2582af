// The renames of columns and struct fields that a table's files may predate. ORC, Parquet and JSON
// files are matched to columns by name, and are not rewritten when a name changes.
//
// A rename applies to every file that has the old name. Once that name is in use again, this would
// catch new files too. The rename is then confined to the old ones, which are known by the list of
// names that they have.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/settings.h"
#include "skep/type.h"

namespace skep {

// The table property that holds them, as JSON.
inline constexpr std::string_view kRenamesProperty = "skep.renamed.columns";

// A column, and then fields of the structs in it. Arrays, maps and unions on the way add nothing.
using FieldPath = std::vector<std::string>;

// Names are in lower case.
struct ColumnRename {
  FieldPath parent;  // As it was named at the time. Empty for one of the table's columns.
  std::string from;
  std::string to;
  // If it is confined: a digest of the parent's field names in each kind of file that predates it.
  std::optional<std::set<std::string>> files;

  bool operator==(const ColumnRename&) const = default;
};

using ColumnRenames = std::vector<ColumnRename>;  // The oldest first.

// Throws if the property is malformed.
ColumnRenames ReadRenames(const Properties& properties);
void WriteRenames(const ColumnRenames& renames, Properties& properties);

// A file's columns, with the names that the table now has for them. A field whose name has gone to
// another is left with none.
std::vector<Field> WithCurrentNames(const ColumnRenames& renames, std::vector<Field> stored);

// For each rename that applies to a file with these columns, the digest that would confine it to
// such files.
std::vector<std::optional<std::string>> DigestsOfFile(const ColumnRenames& renames,
                                                      const std::vector<Field>& stored);

// The names that a field has had before, the newest first.
std::vector<std::string> FormerNames(const ColumnRenames& renames, FieldPath field);

}  // namespace skep
