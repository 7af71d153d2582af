// Calls on constraints.

#include "base/strings.h"
#include "ddl/constraint_definition.h"
#include "ddl/table_definition.h"
#include "metastore/thrift/constraints.h"
#include "server/metastore/client_edits.h"
#include "server/metastore/methods.h"
#include "table/commit/publication.h"

namespace skep::hms {
namespace {

// Hive asks about tables that it has yet to create, and expects no error.
TConstraints ConstraintsOf(MetastoreCall& call, Text database, Text name) {
  const std::optional<Table> table = call.catalog().FindTable(TableNameOf(database, name));
  return table ? DescribeConstraints(table->name, table->constraints) : TConstraints();
}

template <class Request, auto kRows>
auto GetConstraintRows(MetastoreCall& call, const Request& request) {
  return Wrap(ConstraintsOf(call, request.dbName, request.tblName).*kRows);
}

Wrapped<std::vector<TForeignKey>> GetForeignKeys(MetastoreCall& call,
                                                 const TForeignKeysRequest& request) {
  std::vector<TableName> children = {
      TableNameOf(request.foreign_db_name, request.foreign_tbl_name)};
  if (request.foreign_tbl_name.empty()) {
    for (const std::string& database : call.catalog().ListDatabases()) {
      for (TableSummary& table : call.catalog().ListTables(database)) {
        children.push_back({database, std::move(table.name)});
      }
    }
  }
  const TableName parent = TableNameOf(request.parent_db_name, request.parent_tbl_name);
  std::vector<TForeignKey> keys;
  for (const TableName& child : children) {
    for (TForeignKey& key : ConstraintsOf(call, child.database, child.table).foreignKeys) {
      if (parent.table.empty() || parent == TableName{key.pktable_db, key.pktable_name}) {
        keys.push_back(std::move(key));
      }
    }
  }
  return Wrap(std::move(keys));
}

void EditConstraints(MetastoreCall& call, Text database, Text name,
                     const std::function<void(Table&)>& edit) {
  Table table = call.LockTable(call.GetTable(database, name), LockMode::kExclusive);
  edit(table);
  CheckDefinition(call.statement(), table);
  Publication publication(call.statement().tables);
  publication.Change(PutTable{std::move(table)});
  publication.Commit();
}

template <class Row, std::vector<Row> TConstraints::* kRows>
void AddConstraintRows(MetastoreCall& call, const Wrapped<std::vector<Row>>& rows) {
  if (!rows.value.empty()) {
    TConstraints added;
    added.*kRows = rows.value;
    EditConstraints(call, rows.value[0].table_db, rows.value[0].table_name,
                    [&](Table& table) { AddClientConstraints(table, added); });
  }
}

}  // namespace

void AddConstraintMethods(Methods& methods) {
  using All = TConstraints;
  using Request = TCatalogTableRequest;
  methods.Add("get_all_table_constraints", [](MetastoreCall& call, const TTableRequest& request) {
    return Wrap(ConstraintsOf(call, request.dbName, request.tblName));
  });
  methods.Add("get_primary_keys", GetConstraintRows<TTableRequest, &All::primaryKeys>);
  methods.Add("get_foreign_keys", GetForeignKeys);
  methods.Add("get_unique_constraints", GetConstraintRows<Request, &All::uniqueConstraints>);
  methods.Add("get_not_null_constraints", GetConstraintRows<Request, &All::notNullConstraints>);
  methods.Add("get_default_constraints", GetConstraintRows<Request, &All::defaultConstraints>);
  methods.Add("get_check_constraints", GetConstraintRows<Request, &All::checkConstraints>);

  methods.Add("add_primary_key", AddConstraintRows<TPrimaryKey, &All::primaryKeys>);
  methods.Add("add_foreign_key", AddConstraintRows<TForeignKey, &All::foreignKeys>);
  methods.Add("add_unique_constraint", AddConstraintRows<TUnique, &All::uniqueConstraints>);
  methods.Add("add_not_null_constraint", AddConstraintRows<TNotNull, &All::notNullConstraints>);
  methods.Add("add_default_constraint", AddConstraintRows<TRule, &All::defaultConstraints>);
  methods.Add("add_check_constraint", AddConstraintRows<TRule, &All::checkConstraints>);
  methods.Add("drop_constraint", [](MetastoreCall& call, const TDropConstraintRequest& request) {
    EditConstraints(call, request.dbname, request.tablename,
                    [&](Table& table) { DropConstraint(table, ToLower(request.constraintname)); });
  });
}

}  // namespace skep::hms
