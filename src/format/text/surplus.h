// Finds what a line holds beyond its row, in the ways that an ordinary scan has no reason to look
// for: extra fields, keys that name no column, and text or digits that a type cuts off.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "format/text/csv_fields.h"
#include "format/text/json_keys.h"
#include "functions/regex.h"

namespace skep::text {

// Used by one thread.
class SurplusFinder {
 public:
  // The arguments must outlive it.
  SurplusFinder(const FileSchema& schema, const Dialect& dialect);

  // The first field, key or value of the line that its row does not show in full. Valid until the
  // next call. Values that do not parse at all are the parsers' to report.
  std::optional<std::string_view> Find(std::string_view line);
  // The same for one column's value, stored apart.
  std::optional<std::string_view> FindInCell(std::size_t column, std::string_view cell) {
    return InLazyValue(schema_.columns[column].type, cell, /*level=*/1);
  }

 private:
  using Found = std::optional<std::string_view>;
  using Node = JsonDocument::Node;

  // A JSON value's type, with the keys of each struct in it.
  struct JsonShape {
    Type type;
    std::optional<JsonKeys> keys;
    std::vector<JsonShape> members;
  };

  JsonShape MakeShape(const Type& type, std::vector<std::string> path) const;
  Found InFields(const std::vector<Field>& fields, std::string_view text, std::size_t level);
  Found InLazyValue(const Type& type, std::string_view text, std::size_t level);
  Found InLazyMap(const Type& type, std::string_view text, std::size_t level);
  Found InCsv(std::string_view line);
  Found InGroups(std::string_view line);
  Found InJson(JsonShape& shape, Node node);
  Found InJsonStruct(JsonShape& shape, Node node);

  const FileSchema& schema_;
  const Dialect& dialect_;
  std::optional<CsvFields> csv_;
  std::optional<Regex> regex_;
  JsonDocument document_{JsonDocument::Numbers::kAlsoNonFinite};
  std::optional<JsonShape> row_;
  std::string scratch_;
};

}  // namespace skep::text
