// What ALTER TABLE and TRUNCATE do to an Iceberg table, and the conversion of other tables.
#pragma once

#include "hiveql/ast_statement.h"
#include "skep/migrate.h"
#include "statement/statement.h"

namespace skep {

void AlterIceberg(Statement& statement, const ast::AlterTable& alter);
void TruncateIceberg(Statement& statement, const ast::Truncate& truncate);

void Alter(Statement& statement, const ast::AlterTable& alter,
           const ast::alter::ConvertToIceberg& convert);

// Fills in the report, or throws why the table is refused.
void Migrate(Statement& statement, const TableName& name, const MigrateOptions& options,
             TableMigration& report);

// Enters the Iceberg copy of a table in another warehouse's catalog, unless it is there.
void RegisterCopy(Statement& destination, const Table& source, const std::string& metadata_file);

// The table as if the fields of its current spec were Hive's partition columns, with the names that
// its partitions would then have.
std::pair<Table, std::vector<std::string>> ListIcebergPartitions(Statement& statement,
                                                                 const Table& table);

}  // namespace skep
