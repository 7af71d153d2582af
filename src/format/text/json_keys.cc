#include "format/text/json_keys.h"

#include <algorithm>
#include <utility>

#include "base/strings.h"
#include "functions/letters.h"

namespace skep::text {

std::string JsonKeyOf(const Field& field, const FileSchema& schema) {
  if (schema.serde != TextSerde::kOpenXJson) {
    return field.name;
  }
  const std::string wanted = "mapping." + field.name;
  for (const auto& [property, key] : schema.properties) {
    if (EqualsIgnoreCase(property, wanted)) {
      return key;
    }
  }
  return field.name;
}

bool LowersJsonKeys(const FileSchema& schema) {
  return schema.serde == TextSerde::kOpenXJson &&
         EqualsIgnoreCase(FindProperty(schema.properties, "case.insensitive").value_or("true"),
                          "true");
}

JsonKeys::JsonKeys(const std::vector<Field>& fields, const FieldPath& parent,
                   const FileSchema& schema)
    : ignores_case_(schema.serde == TextSerde::kJson || LowersJsonKeys(schema)),
      dots_are_underscores_(schema.serde == TextSerde::kOpenXJson &&
                            IsTrue(schema.properties, "dots.in.keys")),
      takes_positions_(schema.serde == TextSerde::kJson),
      values_(fields.size()),
      ranks_(fields.size()) {
  const ColumnRenames renames = ReadRenames(schema.properties);
  for (std::size_t i = 0; i < fields.size(); ++i) {
    FieldPath path = parent;
    path.push_back(fields[i].name);
    const std::vector<std::string> names = NamesByRank(renames, std::move(path));
    for (std::size_t rank = 0; rank < names.size(); ++rank) {
      const std::string key = JsonKeyOf({names[rank]}, schema);
      fields_.emplace(ignores_case_ ? JavaLowerCase(key) : key, NamedField{i, rank});
    }
  }
}

bool JsonKeys::Match(const JsonDocument& document, Node object) {
  Clear();
  bool any = false;
  std::size_t position = 0;
  for (Node key = object + 1; key < document.After(object); key = document.After(key + 1)) {
    if (position == seen_.size()) {
      seen_.emplace_back();
    }
    SeenKey& seen = seen_[position++];
    if (seen.token != document.Source(key)) {
      std::string name;
      document.AppendText(name, key);
      seen = {std::string(document.Source(key)), FieldsNamed(std::move(name))};
    }
    for (const auto [field, rank] : seen.fields) {
      if (!values_[field] || rank >= ranks_[field]) {
        values_[field] = key + 1;
        ranks_[field] = rank;
      }
      any = true;
    }
  }
  return any;
}

void JsonKeys::MatchElements(const JsonDocument& document, Node array) {
  Clear();
  Node element = array + 1;
  for (std::size_t i = 0; i < values_.size() && element < document.After(array); ++i) {
    values_[i] = std::exchange(element, document.After(element));
  }
}

std::vector<JsonKeys::NamedField> JsonKeys::FieldsNamed(std::string key) const {
  if (ignores_case_) {
    key = JavaLowerCase(key);
  }
  if (dots_are_underscores_ && !fields_.contains(key)) {
    std::ranges::replace(key, '.', '_');
  }
  std::vector<NamedField> found;
  for (auto [next, end] = fields_.equal_range(key); next != end; ++next) {
    found.push_back(next->second);
  }
  // Some of Hive's statements write _col0 and so on.
  if (found.empty() && takes_positions_ && key.starts_with("_col")) {
    const std::int64_t position = ParseInt64(std::string_view(key).substr(4)).value_or(-1);
    if (position >= 0 && position < std::ssize(values_)) {
      found.push_back({static_cast<std::size_t>(position)});
    }
  }
  return found;
}

}  // namespace skep::text
