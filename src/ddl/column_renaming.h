// Keeps the values of renamed columns readable, in the formats that find columns by name.
#pragma once

#include "layout/column_renames.h"
#include "statement/statement.h"

namespace skep {

// The metastore's rule for a column's new type, which looks at kinds alone.
bool IsCompatibleChange(const Type& from, const Type& to);

// Whether its files are text with one of the JSON SerDes, which find columns by name.
bool IsJsonText(const Storage& storage);

// Records in `edited` the renames that lead to its columns from those of `table`, if it has files
// that need them, and returns them. A column or struct field counts as renamed if a new name takes
// its place while no other moves, or if it is the `declared` one. Throws if the files that exist
// could not be told from those to come. The table must be locked exclusively.
ColumnRenames FollowRenames(Statement& statement, const Table& table, Table& edited,
                            const ColumnRename& declared = {});

// Whether a name that old files have for one column now means another.
bool ReusesColumnNames(const Table& table);

// Throws if files would be read differently once they have moved from one table to the other.
void CheckSameRenames(const Table& from, const Table& to);

}  // namespace skep
