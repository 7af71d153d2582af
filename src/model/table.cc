#include "model/table.h"

#include <algorithm>

#include "base/strings.h"

namespace skep {

Statistics& Statistics::operator+=(const Statistics& other) {
  files += other.files;
  bytes += other.bytes;
  rows = rows && other.rows ? std::optional(*rows + *other.rows) : std::nullopt;
  return *this;
}

std::vector<Field> Table::AllColumns() const {
  std::vector<Field> columns = storage.columns;
  columns.insert(columns.end(), partition_columns.begin(), partition_columns.end());
  return columns;
}

Partition WholeTable(const Table& table) {
  return {.location = table.location,
          .storage = std::make_shared<const Storage>(table.storage),
          .statistics = table.statistics};
}

std::optional<std::size_t> FindField(const std::vector<Field>& fields, std::string_view name) {
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (EqualsIgnoreCase(fields[i].name, name)) {
      return i;
    }
  }
  return std::nullopt;
}

std::vector<std::string> FieldNames(const std::vector<Field>& fields) {
  std::vector<std::string> names;
  names.reserve(fields.size());
  for (const Field& field : fields) {
    names.push_back(field.name);
  }
  return names;
}

std::vector<Type> FieldTypes(const std::vector<Field>& fields) {
  std::vector<Type> types;
  types.reserve(fields.size());
  for (const Field& field : fields) {
    types.push_back(field.type);
  }
  return types;
}

std::string QuoteNames(const std::vector<std::string>& names, std::string_view separator) {
  std::vector<std::string> quoted(names.size());
  std::ranges::transform(names, quoted.begin(), QuoteName);
  return Join(quoted, separator);
}

std::string QuotedName(const Table& table) {
  return QuoteName(table.name.database) + "." + QuoteName(table.name.table);
}

}  // namespace skep
