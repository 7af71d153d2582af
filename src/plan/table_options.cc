#include "plan/table_options.h"

#include <fmt/format.h>

#include "base/strings.h"
#include "functions/kernel.h"
#include "layout/acid_names.h"
#include "layout/file_names.h"
#include "model/capabilities.h"
#include "model/scan_columns.h"

namespace skep::plan {
namespace {

Value RowIdFromPath(std::span<const Value> path) {
  if (path[0].is_null()) {
    return {};
  }
  const std::vector<std::string> names = Split(path[0].string(), '/');
  const auto directory = acid::ParseDirectoryName(names.at(names.size() - 2));
  if (!directory) {
    return {};
  }
  const int bucket = BucketOfFile(names.back()).value_or(0);
  return Value::List({Value::Integer(Number(directory->last)),
                      Value::Integer(acid::EncodeBucket(bucket, directory->statement.value_or(0))),
                      Value()});
}

}  // namespace

void OverlayProperties(Table& table, const ast::PropertyList& properties) {
  for (const auto& [key, value] : properties) {
    const std::string name = ToLower(key);
    if (table.kind == TableKind::kView || table.version || name.starts_with("transactional") ||
        name.starts_with("acid.") || name.starts_with("skep.") || name == "bucketing_version") {
      throw Error(
          ErrorCode::kUnsupported,
          fmt::format("the property '{}' cannot be set in FROM for {}", key, table.name.ToString()),
          "Only those that say how a table's files are read can.");
    }
    table.properties[key] = value;
  }
}

ExprPtr RowIdOfFile(const Table& table, const Column& file_name) {
  if (!CapabilitiesOf(table).keeps_versions ||
      !IsTrue(table.properties, "insertonly.fetch.bucketid")) {
    return MakeConstant({}, RowIdType());
  }
  return MakeCall(
      {"row__id", {file_name.type}, RowIdType(), Form::kKernel, OverValues(RowIdFromPath)},
      {MakeColumn(file_name)});
}

}  // namespace skep::plan
