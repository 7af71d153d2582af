// The properties that declare a table transactional.

#pragma once

#include "model/table.h"

namespace skep {

// For CREATE TRANSACTIONAL TABLE: full ACID if its storage allows that, and otherwise insert-only.
void DeclareTransactional(Table& table);
// For a new table that does not say: what hive.create.as.acid and its kin ask for.
void ApplyTransactionalDefaults(const Settings& settings, Table& table);
// Adds the property that 'transactional'='true' implies, unless it is there.
void CompleteTransactionalProperties(Table& table);
// Throws unless the properties are well-formed, and the table can be what they declare.
void CheckTransactionalProperties(const Table& table);

}  // namespace skep
