// The syntax tree of queries. An absent clause is null, empty or nullopt.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "hiveql/ast_expression.h"

namespace skep::ast {

// In the order written. Keys and values keep their case.
using PropertyList = std::vector<std::pair<std::string, std::string>>;

struct TableName {
  std::string database;  // Empty for the current one.
  std::string table;
  Position position;
  std::string part;  // Of an Iceberg table: a branch, a tag or a metadata table.
};

// FOR SYSTEM_TIME AS OF, or FOR SYSTEM_VERSION AS OF.
struct Moment {
  bool is_time = false;
  ExpressionPtr value;
};

// ROW FORMAT. Delimiters have had their escapes undone.
struct RowFormat {
  std::string serde;  // Empty for DELIMITED.
  PropertyList serde_properties;
  std::optional<std::string> field_delimiter;
  std::optional<std::string> escape;
  std::optional<std::string> collection_delimiter;
  std::optional<std::string> map_key_delimiter;
  std::optional<std::string> line_delimiter;
  std::optional<std::string> null_text;
};

struct TableRef;
using TableRefPtr = std::shared_ptr<const TableRef>;

struct Sample {
  enum class Kind { kBucket, kPercent, kRows, kBytes };
  Kind kind = Kind::kBucket;
  std::int64_t amount = 0;  // The bucket, counted from 1; or the rows or bytes.
  std::int64_t out_of = 0;
  std::vector<ExpressionPtr> on;
  double percent = 0;
};

// A table, a view or a common table expression.
struct NamedTable {
  TableName name;
  std::string alias;
  std::optional<Sample> sample;
  PropertyList properties;  // As in FROM t('key'='value').
  std::optional<Moment> moment;
};

// A query in parentheses, or TABLE(VALUES ...).
struct DerivedTable {
  QueryPtr query;
  std::string alias;
  std::vector<std::string> columns;
};

// A comma is kCross. Both kCross and kInner may come with a condition or without.
enum class JoinKind { kInner, kCross, kLeft, kRight, kFull, kLeftSemi, kLeftAnti };

struct Join {
  JoinKind kind = JoinKind::kInner;
  TableRefPtr left;
  TableRefPtr right;
  ExpressionPtr condition;
  std::vector<std::string> using_columns;
};

struct LateralView {
  TableRefPtr input;
  ExpressionPtr function;  // A Call.
  bool outer = false;
  std::string alias;
  std::vector<std::string> columns;
};

struct TableRef {
  std::variant<NamedTable, DerivedTable, Join, LateralView> node;
  Position position;
};

struct SelectItem {
  ExpressionPtr expression;
  std::vector<std::string> aliases;  // More than one only for a table function.
};

// TRANSFORM, MAP or REDUCE. The select list holds the script's inputs.
struct Transform {
  std::string command;
  std::vector<Field> columns;  // Strings unless typed. Empty if there is no AS.
  std::optional<RowFormat> input_format;
  std::optional<RowFormat> output_format;
  std::string record_writer;
  std::string record_reader;
};

struct GroupBy {
  enum class Kind { kPlain, kRollup, kCube, kSets };
  Kind kind = Kind::kPlain;
  // With a bare GROUP BY GROUPING SETS, each distinct expression of the sets. Empty for GROUP BY
  // ().
  std::vector<ExpressionPtr> keys;
  std::vector<std::vector<ExpressionPtr>> sets;  // For kSets.
};

struct NamedWindow {
  std::string name;
  Window window;
  Position position;
};

struct Select {
  bool distinct = false;
  std::vector<SelectItem> items;
  std::optional<Transform> transform;
  TableRefPtr from;
  ExpressionPtr where;
  std::optional<GroupBy> group_by;
  ExpressionPtr having;
  std::vector<NamedWindow> windows;
  ExpressionPtr qualify;
};

// The parser does not check that the rows are of one length.
struct Values {
  std::vector<std::vector<ExpressionPtr>> rows;
};

enum class SetOperator { kUnion, kIntersect, kExcept };

struct SetOperand {
  SetOperator op = SetOperator::kUnion;
  bool all = false;
  QueryPtr query;
};

// Applied left to right: in Hive, INTERSECT binds no tighter than UNION. `rest` is empty for a
// query in parentheses that has clauses of its own both inside and outside them.
struct SetOperation {
  QueryPtr first;
  std::vector<SetOperand> rest;
};

struct CommonTable {
  std::string name;
  std::vector<std::string> columns;
  QueryPtr query;
  Position position;
};

struct Limit {
  std::int64_t count = 0;
  std::int64_t offset = 0;
};

struct Query {
  std::vector<CommonTable> with;
  std::variant<Select, Values, SetOperation> body;
  std::vector<SortKey> order_by;
  // CLUSTER BY fills both of these.
  std::vector<ExpressionPtr> distribute_by;
  std::vector<SortKey> sort_by;
  std::optional<Limit> limit;
  Position position;
};

}  // namespace skep::ast
