// Turns the values of a JSON document into those of one column, as Hive's JsonSerDe does, or
// OpenX's, which converts more.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "format/text/json_keys.h"
#include "format/text/row_parser.h"

namespace skep::text {

// Used by one thread.
class JsonValues {
 public:
  using Node = JsonDocument::Node;

  // `type` is that of `column`, or of the field inside it that `path` leads to. `document` must
  // outlive this.
  JsonValues(ParserContext context, const JsonDocument& document, std::size_t column,
             const Type& type, const FieldPath& path);

  // `line` is the row among the lines of the run. Throws BadLine where the SerDe would throw.
  void Set(std::optional<Node> node, std::size_t line, ColumnWriter& out, std::size_t row);

 private:
  void SetArray(Node node, ColumnWriter& out, std::size_t row);
  void SetMap(Node node, ColumnWriter& out, std::size_t row);
  void SetStruct(Node node, ColumnWriter& out, std::size_t row);
  void SetPrimitive(Node node, ColumnWriter& out, std::size_t row);
  void SetNumber(Node node, ColumnWriter& out, std::size_t row);
  void SetFromText(Node node, std::string_view text, ColumnWriter& out, std::size_t row);
  std::string MapKey(Node key);
  std::string KeyIdentity(Node node, const std::string& key);
  [[noreturn]] void Refuse(Node node) const;

  const ParserContext context_;
  const JsonDocument& document_;
  const std::size_t column_;
  const Type type_;
  const bool openx_;
  const bool lowers_keys_;
  std::vector<JsonValues> members_;  // The element; the key and the value; or the fields.
  std::optional<JsonKeys> keys_;
  std::size_t line_ = 0;
  std::string text_;
};

}  // namespace skep::text
