// What is particular to tables that have versions: time travel, and PARTITION clauses that name
// ordinary columns.
#pragma once

#include <map>

#include "hiveql/ast_statement.h"
#include "plan/analyzer.h"

namespace skep::plan {

// A constant time, as milliseconds since 1970. Text is read in the session's zone.
std::int64_t TimeArgument(Analyzer& analyzer, const ast::Expression& expression);
VersionRequest RequestFor(Analyzer& analyzer, const std::optional<ast::Moment>& moment);

// ROLLBACK takes a version or a time.
VersionRequest RequestForRollback(Analyzer& analyzer, const ast::Expression& argument);

// Throws unless the table has versions of its own, as an Iceberg table has. `feature` starts the
// message.
void RequireVersions(const Table& table, std::string_view feature);

// The rows of a metadata table.
Query MetadataRows(Analyzer& analyzer, const Table& table);

// A table with no data columns, which is partitioned by the columns that the clause names. Throws
// unless the table's spec takes each of those as it is.
Table PartitionedBy(const Table& table, const ast::PartitionSpec& clause);
// The values that the clause gives, by the index of their column.
std::map<std::size_t, Value> StaticColumns(const Context& context, const Table& table,
                                           const ast::PartitionSpec& clause);
// The table as a query that fills it sees it.
Table WithoutColumns(Table table, const std::map<std::size_t, Value>& columns);
// From a query for that table to one for the whole.
Query AddStaticColumns(Analyzer& analyzer, Query query, const Table& table,
                       const std::map<std::size_t, Value>& columns);

}  // namespace skep::plan
