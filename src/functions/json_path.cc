#include "functions/json_path.h"

#include <algorithm>
#include <utility>

#include "base/strings.h"

namespace skep {

JsonPath::JsonPath(std::string_view path)
    : is_valid_(path.starts_with('$')),
      takes_array_(path == "$" || path.starts_with("$[") || path.starts_with("$.[")) {
  path.remove_prefix(!is_valid_ ? 0 : path.starts_with("$.[") ? 2 : 1);
  while (is_valid_ && !path.empty()) {
    is_valid_ = TakeStep(path);
  }
}

bool JsonPath::TakeStep(std::string_view& path) {
  Step& step = steps_.emplace_back();
  if (path[0] == '.') {
    step.key = path.substr(1, path.find_first_of(".[", 1) - 1);
    path.remove_prefix(1 + step.key.size());
    return !step.key.empty();
  }
  do {
    const std::size_t end = path.find(']');
    const std::string_view inside = path.substr(1, end - 1);
    const Index index = ParseInt64(inside);
    if (path[0] != '[' || end == std::string_view::npos || (!index && inside != "*")) {
      return false;
    }
    step.indexes.push_back(index);
    path.remove_prefix(end + 1);
  } while (path.starts_with('['));
  return true;
}

std::optional<std::string_view> JsonPath::Find(JsonDocument& document, Node root) {
  if (!is_valid_ || !(document.IsObject(root) || (takes_array_ && document.IsArray(root)))) {
    return std::nullopt;
  }
  // Most paths only go from object to object, which needs no lists of nodes.
  auto step = steps_.begin();
  Node node = root;
  for (; step != steps_.end() && step->indexes.empty() && !document.IsArray(node); ++step) {
    const std::optional<Node> member = document.Member(node, step->key);
    if (!member) {
      return std::nullopt;
    }
    node = *member;
  }
  gathered_ = false;
  if (step != steps_.end()) {
    nodes_.assign(1, node);
    for (; step != steps_.end(); ++step) {
      step->indexes.empty() ? FollowKey(document, step->key)
                            : FollowIndexes(document, step->indexes);
      if (nodes_.empty()) {
        return std::nullopt;
      }
    }
    node = nodes_[0];
  }
  if (!gathered_) {
    return document.IsNull(node) ? std::nullopt : std::optional(document.AsText(node, text_));
  }
  text_.clear();
  for (const Node found : nodes_) {
    text_ += text_.empty() ? '[' : ',';
    document.AppendJson(text_, found);
  }
  return text_ += ']';
}

// Replaces the nodes by the elements of those that are arrays: all, or the one at `index`.
void JsonPath::Descend(const JsonDocument& document, Index index) {
  next_.clear();
  for (const Node node : nodes_) {
    const Node end = document.IsArray(node) ? document.After(node) : node;
    std::size_t place = 0;
    for (Node element = node + 1; element < end; element = document.After(element), ++place) {
      if (!index || index == place) {
        next_.push_back(element);
      }
    }
  }
  nodes_.swap(next_);
}

// A key applied to an array is applied to each element, and the results are gathered.
void JsonPath::FollowKey(JsonDocument& document, std::string_view key) {
  if (!gathered_ && document.IsArray(nodes_[0])) {
    Descend(document, std::nullopt);
    gathered_ = true;
  }
  next_.clear();
  for (const Node node : nodes_) {
    const std::optional<Node> member = document.Member(node, key);
    if (member && gathered_ && document.IsArray(*member)) {
      document.AppendElements(next_, *member);
    } else if (member && !document.IsNull(*member)) {
      next_.push_back(*member);
    }
  }
  nodes_.swap(next_);
}

void JsonPath::FollowIndexes(const JsonDocument& document, const std::vector<Index>& indexes) {
  for (const Index index : indexes) {
    if (!std::exchange(gathered_, false)) {
      Descend(document, index);
    } else if (index) {  // What was gathered stands for one array.
      nodes_.erase(nodes_.begin(), nodes_.begin() + std::min(*index, nodes_.size()));
      nodes_.resize(std::min<std::size_t>(nodes_.size(), 1));
    }
  }
  gathered_ = nodes_.size() > 1;
}

}  // namespace skep
