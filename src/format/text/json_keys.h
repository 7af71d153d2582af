// Finds a struct's fields, or a table's columns, among the keys of a JSON object.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "format/text/dialect.h"
#include "functions/json.h"
#include "layout/column_renames.h"

namespace skep::text {

// The key that stands for a field: its name, unless OpenX's mapping.<name> gives another.
std::string JsonKeyOf(const Field& field, const FileSchema& schema);

// Whether OpenX's SerDe turns all keys to lower case.
bool LowersJsonKeys(const FileSchema& schema);

// Used by one thread.
class JsonKeys {
 public:
  using Node = JsonDocument::Node;

  // `parent` leads to the struct that has the fields, and is empty if they are the columns.
  JsonKeys(const std::vector<Field>& fields, const FieldPath& parent, const FileSchema& schema);

  // Of equal keys the last counts, and of the names that a field has had, the highest in rank.
  // Returns whether any key names a field.
  bool Match(const JsonDocument& document, Node object);
  // The same for an array, whose elements are the fields in order.
  void MatchElements(const JsonDocument& document, Node array);
  void Clear() { values_.assign(values_.size(), std::nullopt); }

  std::optional<Node> value(std::size_t field) const { return values_[field]; }

 private:
  struct NamedField {
    std::size_t index;
    std::size_t rank = 0;  // Among the field's names.
  };

  struct SeenKey {
    std::string token;
    std::vector<NamedField> fields;
  };

  std::vector<NamedField> FieldsNamed(std::string key) const;

  const bool ignores_case_;
  const bool dots_are_underscores_;
  const bool takes_positions_;
  std::multimap<std::string, NamedField> fields_;
  // The keys of the last object. Most objects of a file have the same ones in the same order.
  std::vector<SeenKey> seen_;
  std::vector<std::optional<Node>> values_;
  std::vector<std::size_t> ranks_;  // Of the keys that gave those values.
};

}  // namespace skep::text
