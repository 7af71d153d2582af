// Calls that find and describe tables.

#include <algorithm>

#include "base/name_patterns.h"
#include "metastore/thrift/descriptions.h"
#include "model/capabilities.h"
#include "model/column_statistics.h"
#include "model/shown_properties.h"
#include "server/metastore/filter.h"
#include "server/metastore/methods.h"

namespace skep::hms {
namespace {

// What a client has said that it can read. The older calls say nothing.
struct ClientAbilities {
  std::vector<std::int32_t> of_hive3;
  Strings of_hive4;

  // A reader that knows nothing of bases and deltas finds no rows, or the wrong ones, in silence.
  bool CanRead(const Table& table) const {
    const auto has = [&](std::string_view name) { return std::ranges::count(of_hive4, name) > 0; };
    const Capabilities can = CapabilitiesOf(table);
    if (!can.accepts_writes) {
      return has(kSkepCapability);
    }
    if (!can.has_snapshots) {
      return true;
    }
    return of_hive4.empty() ? std::ranges::count(of_hive3, kInsertOnlyCapability) > 0
                            : has(can.changes_rows ? "HIVEFULLACIDREAD" : "HIVEMANAGEDINSERTREAD");
  }
};

TTable DescribeTable(Table table) {
  EraseColumnStatistics(table.properties);  // They have calls of their own.
  TTable wire;
  Describe(table, wire);
  wire.__set_id(static_cast<std::int64_t>(table.id));
  return wire;
}

TTable GetReadableTable(MetastoreCall& call, Text database, Text name,
                        const ClientAbilities& capabilities) {
  Table table = call.GetTable(database, name);
  if (capabilities.CanRead(table)) {
    return DescribeTable(std::move(table));
  }
  if (!CapabilitiesOf(table).accepts_writes) {
    throw Error(
        ErrorCode::kMetastore,
        table.name.ToString() + (CapabilitiesOf(table).has_own_metadata
                                     ? " is attached, and another catalog may own it"
                                     : " holds transactional files whose write ids are not known"),
        "Only Skep can read it, until it is given 'skep.adopt'='true'.");
  }
  throw Error(
      ErrorCode::kMetastore,
      table.name.ToString() +
          " is transactional, and this client has not declared that it can read such tables",
      "It would miss rows. Read the table through Skep, Trino, or Hive 3 or later.");
}

// As with those that do not exist, it leaves out the tables that the client cannot read.
std::vector<TTable> GetReadableTables(MetastoreCall& call, Text database, const Strings& names,
                                      const ClientAbilities& capabilities) {
  std::vector<TTable> tables;
  for (const std::string& name : names) {
    std::optional<Table> table = call.catalog().FindTable(TableNameOf(database, name));
    if (table && capabilities.CanRead(*table)) {
      tables.push_back(DescribeTable(std::move(*table)));
    }
  }
  return tables;
}

Strings ListTableNames(MetastoreCall& call, Text database, Text pattern, Text type) {
  Strings names;
  for (TableSummary& table : call.catalog().ListTables(DatabaseNameOf(database))) {
    if (type.empty() || type == KindText(table.kind)) {
      names.push_back(std::move(table.name));
    }
  }
  return MatchingNames(std::move(names), pattern.empty() ? "*" : pattern);
}

std::vector<TTableMeta> ListTableMeta(MetastoreCall& call, Text databases, Text tables,
                                      const Strings& types) {
  const std::string pattern = DatabaseNameOf(databases);
  std::vector<TTableMeta> all;
  for (const std::string& database :
       MatchingNames(call.catalog().ListDatabases(), pattern.empty() ? "*" : pattern)) {
    for (const std::string& name : ListTableNames(call, database, tables, "")) {
      const std::optional<Table> table = call.catalog().FindTable({database, name});
      if (!table || (!types.empty() && std::ranges::count(types, KindText(table->kind)) == 0)) {
        continue;
      }
      TTableMeta& meta = all.emplace_back();
      meta.dbName = database;
      meta.tableName = name;
      meta.tableType = KindText(table->kind);
      if (const auto comment = FindProperty(table->properties, "comment")) {
        meta.__set_comments(*comment);
      }
    }
  }
  return all;
}

Strings FilterTableNames(MetastoreCall& call, Text given, Text text, Limit limit) {
  const Filter filter = ParseFilter(text);
  const std::string database = call.catalog().GetDatabase(DatabaseNameOf(given)).name;
  Strings names = ListTableNames(call, database, "*", "");
  std::erase_if(names, [&](const std::string& name) {
    const std::optional<Table> table = call.catalog().FindTable({database, name});
    return !table || !SelectsTable(filter, *table);
  });
  return Limited(std::move(names), limit);
}

std::vector<TField> GetFields(MetastoreCall& call, Text database, Text table) {
  return DescribeFields(call.GetTable(database, table).storage.columns);
}

std::vector<TField> GetSchema(MetastoreCall& call, Text database, Text table) {
  return DescribeFields(call.GetTable(database, table).AllColumns());
}

}  // namespace

void AddTableQueries(Methods& methods) {
  methods.Add("get_all_tables get_tables get_tables_by_type", ListTableNames);
  methods.Add("get_table_meta", ListTableMeta);
  methods.Add("get_table_names_by_filter", FilterTableNames);

  methods.Add("get_table", [](MetastoreCall& call, Text database, Text table) {
    return GetReadableTable(call, database, table, {});
  });
  methods.Add("get_table_req", [](MetastoreCall& call, const TGetTableRequest& request) {
    return Wrap(GetReadableTable(call, request.dbName, request.tblName,
                                 {request.capabilities.values, request.processorCapabilities}));
  });
  methods.Add("get_table_objects_by_name",
              [](MetastoreCall& call, Text database, const Strings& names) {
                return GetReadableTables(call, database, names, {});
              });
  methods.Add("get_table_objects_by_name_req", [](MetastoreCall& call,
                                                  const TGetTablesRequest& request) {
    Strings names =
        request.__isset.tblNames ? request.tblNames : ListTableNames(call, request.dbName, "*", "");
    if (request.__isset.tablesPattern) {
      names = MatchingNames(std::move(names), request.tablesPattern);
    }
    return Wrap(GetReadableTables(call, request.dbName, names,
                                  {request.capabilities.values, request.processorCapabilities}));
  });

  methods.Add("get_fields get_fields_with_environment_context", GetFields);
  methods.Add("get_fields_req", [](MetastoreCall& call, const TCatalogTableRequest& request) {
    return Wrap(GetFields(call, request.dbName, request.tblName));
  });
  methods.Add("get_schema get_schema_with_environment_context", GetSchema);
  methods.Add("get_schema_req", [](MetastoreCall& call, const TCatalogTableRequest& request) {
    return Wrap(GetSchema(call, request.dbName, request.tblName));
  });
}

}  // namespace skep::hms
