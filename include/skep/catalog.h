// What a warehouse holds, for programs that browse it. Names are in lower case.

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "skep/type.h"

namespace skep {

struct ColumnDescription : Field {
  bool nullable = true;
  std::optional<std::string> default_value;  // HiveQL.
};

// A primary key, or with a parent a foreign one. Keys are declared, and not enforced.
struct TableKey {
  std::string name;
  std::vector<std::string> columns;
  std::string parent_database;
  std::string parent_table;
  std::vector<std::string> parent_columns;
};

struct TableDescription {
  std::string database;
  std::string name;
  std::string type;  // MANAGED_TABLE, EXTERNAL_TABLE or VIRTUAL_VIEW.
  std::optional<std::string> comment;
  std::vector<ColumnDescription> columns;  // The partition columns come last.
  std::vector<std::string> partition_columns;
  std::vector<std::string> bucket_columns;
  std::string bucket_expression;  // HiveQL for a row's bucket, from those columns. Empty if none.
  std::vector<TableKey> keys;
};

struct FunctionDescription {
  std::string name;
  std::string help;
  bool returns_table = false;
};

std::vector<FunctionDescription> BuiltInFunctions();

}  // namespace skep
