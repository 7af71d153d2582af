// The renames of columns and struct fields that a table's files may predate. ORC, Parquet and JSON
// files are matched to columns by name, and are not rewritten when a name changes.
//
// A rename applies to every file that has the old name and not the new. Once the old name is in use
// again, this would catch new files too. The rename is then confined to the old ones, which are
// known by the list of names that they have.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "settings/settings.h"
#include "skep/type.h"

namespace skep {

// The table property that holds them, as JSON.
inline constexpr std::string_view kRenamesProperty = "skep.renamed.columns";
// The one that holds the names of dropped columns and fields. Only later renames consult it.
inline constexpr std::string_view kDroppedProperty = "skep.dropped.columns";

// A column, and then fields of the structs in it. Arrays, maps and unions on the way add nothing.
using FieldPath = std::vector<std::string>;

// Names are in lower case.
struct ColumnRename {
  FieldPath parent;  // As it was named at the time. Empty for one of the table's columns.
  std::string from;
  std::string to;
  // If it is confined: a digest of the parent's field names in each kind of file that predates it.
  std::optional<std::set<std::string>> files;
  // The new name was once another field's, whose values are hidden in files that have both names,
  // and in all that the rename is confined to.
  bool replaces = false;

  bool operator==(const ColumnRename&) const = default;
};

using ColumnRenames = std::vector<ColumnRename>;  // The oldest first.

// Throws if the property is malformed.
ColumnRenames ReadRenames(const Properties& properties);
void WriteRenames(const ColumnRenames& renames, Properties& properties);
std::set<FieldPath> ReadDropped(const Properties& properties);
void WriteDropped(const std::set<FieldPath>& dropped, Properties& properties);

// A file's columns, with the names that the table now has for them. A field whose name has gone to
// another is left with none.
std::vector<Field> WithCurrentNames(const ColumnRenames& renames, std::vector<Field> stored);

// For each rename that applies to a file with these columns, the digest that would confine it to
// such files.
std::vector<std::optional<std::string>> DigestsOfFile(const ColumnRenames& renames,
                                                      const std::vector<Field>& stored);

// The names that a field has and has had. Where a record has several, the last of them counts.
std::vector<std::string> NamesByRank(const ColumnRenames& renames, FieldPath field);

}  // namespace skep
