// From the clauses of CREATE TABLE to an Iceberg table.
#pragma once

#include <vector>

#include "format/iceberg/evolution.h"
#include "hiveql/ast_table.h"
#include "statement/statement.h"

namespace skep {

// Whether it says STORED BY ICEBERG, or is LIKE such a table and names no format.
bool CreatesIceberg(Statement& statement, const ast::CreateTable& create);
// Whether it registers a table that exists, in place of making one.
bool RegistersIceberg(const ast::CreateTable& create);

// Completes what DefineTable gave, once it has its columns. A MetadataCommit creates the result.
Table DefineIceberg(Statement& statement, const ast::CreateTable& create, Table table);

// Commits. The name must be locked. Returns the table, opened.
Table CreateIcebergTable(Statement& statement, const ast::CreateTable& create);

std::vector<iceberg::PartitionTerm> TermsOf(const std::vector<ast::PartitionTerm>& terms);

}  // namespace skep
