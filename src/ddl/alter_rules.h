// Planning changes to a table's description, for ALTER TABLE and for the metastore's clients. The
// table must be locked.
#pragma once

#include "statement/statement.h"
#include "table/commit/publication.h"

namespace skep {

// For a table or partition whose files are to be read as another format from now on.
void CheckNewFormat(Statement& statement, const Table& before, const Table& after);

// Checks the edit, and plans what it means for the files. `looks_at_files` is for a new location,
// or for an order to adopt what is there.
void PlanEditedTable(Statement& statement, Publication& publication, const Table& table,
                     Table edited, bool looks_at_files);

// With `may_move`, a managed table at its default location takes its directory along. So does one
// that Hive 4 has translated to an external table, wherever it lies, as in Hive 4.
void PlanRename(Statement& statement, Publication& publication, const Table& table,
                const TableName& name, bool may_move = true);

// Whether Hive refuses what would stop these files from being read: they are ORC, and the table is
// transactional or hive.exec.schema.evolution is true.
bool GuardsOrcFiles(const Statement& statement, const Table& table, const Storage& storage);

}  // namespace skep
