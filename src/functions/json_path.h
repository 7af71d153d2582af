// Paths into JSON, such as $.store.book[*].title, as Hive's get_json_object has them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "functions/json.h"

namespace skep {

// Holds its last result, so each thread needs its own copy.
class JsonPath {
 public:
  using Node = JsonDocument::Node;

  // A malformed path finds nothing.
  explicit JsonPath(std::string_view path);

  // Valid until the next call, and no longer than the document.
  std::optional<std::string_view> Find(JsonDocument& document, Node root);

 private:
  using Index = std::optional<std::size_t>;  // Nullopt for [*].

  // A key, or else a run of indexes.
  struct Step {
    std::string key;
    std::vector<Index> indexes;
  };

  bool TakeStep(std::string_view& path);
  void FollowKey(JsonDocument& document, std::string_view key);
  void FollowIndexes(const JsonDocument& document, const std::vector<Index>& indexes);
  void Descend(const JsonDocument& document, Index index);

  std::vector<Step> steps_;
  bool is_valid_;
  bool takes_array_;  // As the whole document.

  std::vector<Node> nodes_;
  std::vector<Node> next_;
  bool gathered_ = false;  // Whether `nodes_` is a list of results, rather than one.
  std::string text_;
};

}  // namespace skep
