// Reads JSON into a flat list of nodes that point into the text. It is made for picking a value or
// two out of each of many rows: once warm it allocates nothing. Like Hive's parser, it takes
// control characters and any bytes in strings, and ignores what follows the first value.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace skep {

class JsonDocument {
 public:
  using Node = std::size_t;
  static constexpr Node kRoot = 0;

  enum class Numbers { kStandard, kAlsoNonFinite };  // NaN, Infinity and -Infinity.

  JsonDocument() = default;
  explicit JsonDocument(Numbers numbers) : numbers_(numbers) {}

  // False if the text is malformed. It must outlive the nodes.
  bool Parse(std::string_view text) {
    Clear();
    return Add(text);
  }
  // The same, but the nodes of earlier texts stay. The new text's root is what size() was.
  bool Add(std::string_view text);
  void Clear() { size_ = 0; }
  std::size_t size() const { return size_; }

  bool IsObject(Node node) const { return tokens_[node].text[0] == '{'; }
  bool IsArray(Node node) const { return tokens_[node].text[0] == '['; }
  bool IsNull(Node node) const { return tokens_[node].text[0] == 'n'; }
  bool IsString(Node node) const { return tokens_[node].text[0] == '"'; }

  // An array's elements, and an object's keys and values in turn, are the nodes from the next one
  // up to this.
  Node After(Node node) const { return tokens_[node].next; }
  // The value as it was written.
  std::string_view Source(Node node) const { return {tokens_[node].text, tokens_[node].size}; }
  // The same, but a string loses its quotes and escapes. The result may lie in `scratch`.
  std::string_view Unquoted(Node node, std::string& scratch) const;
  // What follows the first value.
  std::string_view rest() const { return rest_; }

  // The last of an object's members with this key. Nullopt for other nodes.
  std::optional<Node> Member(Node node, std::string_view key) {
    const Node found = FindMember(node, key);
    return found != node ? std::optional(found) : std::nullopt;
  }
  void AppendElements(std::vector<Node>& out, Node array) const;

  // Without spaces, and with fractions as Java prints doubles.
  void AppendJson(std::string& out, Node node) const { Append(out, node, /*exact=*/false); }
  // The same, with numbers as they were written.
  void AppendCompact(std::string& out, Node node) const { Append(out, node, /*exact=*/true); }
  // As AppendJson, except that a string loses its quotes and escapes. It may lie in `scratch`.
  std::string_view AsText(Node node, std::string& scratch) const;
  void AppendText(std::string& out, Node node) const;

 private:
  struct Token {
    const char* text;
    std::uint32_t size : 31;
    std::uint32_t has_escapes : 1;
    // The first token after this value. In an array or object that is still open, its parent.
    std::uint32_t next;
  };
  class Parser;

  void Append(std::string& out, Node node, bool exact) const;
  // `node` itself if there is none.
  Node FindMember(Node node, std::string_view key);

  Numbers numbers_ = Numbers::kStandard;
  std::string_view rest_;
  std::vector<Token> tokens_;  // Those from `size_` on are spare.
  std::size_t size_ = 0;
  std::string key_;
};

}  // namespace skep
