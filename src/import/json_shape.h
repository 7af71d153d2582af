// What lies at one place in all the objects of a JSON file, and how it becomes a value.
#pragma once

#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "functions/json.h"
#include "import/type_choice.h"

namespace skep::importing {

class JsonShape {
 public:
  using Node = JsonDocument::Node;

  // What the shapes of one file set share.
  struct Survey {
    const Context& context;
    // Takes "userId" and "UserID" for one key, which is wrong if an object has both.
    bool merges_spellings = true;
    bool spellings_clash = false;
    std::size_t keys = 0;
    Tally repeated_keys;
  };

  // `survey` must outlive it.
  JsonShape(Survey& survey, int depth) : survey_(survey), depth_(depth) {}

  // First this, for every value.
  void Add(const JsonDocument& document, Node node, Place place);

  void CollectProfiles(std::vector<const Profile*>& profiles) const;
  // Then this, which gives a field named `path`. For the root that is empty, and the type a struct.
  Field Resolve(const std::string& path, TypeChooser& chooser);
  // The type in which JsonSerDe reads every value as it is meant. Throws if there is none.
  Type PlainType() const;
  // All that PlainType goes by. `place` tells them from those of other shapes.
  void AddTraits(std::uint64_t place, Traits& traits) const;

  // Then these, for every value again.
  void Set(const JsonDocument& document, Node node, Place place, ColumnWriter& out,
           std::size_t row);
  // Of an object. `writer` gives the column of each member.
  void SetMembers(const JsonDocument& document, Node node, Place place,
                  const std::function<ColumnWriter&(std::size_t)>& writer, std::size_t row);

 private:
  enum class Form { kSingle, kText, kArray, kMap, kStruct };

  struct Member {
    std::string key;  // As it was first spelled.
    std::unique_ptr<JsonShape> shape;
    std::size_t first_spelling = 0;  // The first member whose key is the same in lower case.
    std::int64_t last_object_in_any_case = 0;  // Kept in that one.
    std::int64_t last_object = 0;
    const std::string* last_key = nullptr;  // In `member_of_key_`.
  };

  Form form() const;
  void AddObject(const JsonDocument& document, Node node, Place place);
  std::size_t MemberFor(const std::string& key, Place place);
  bool IsMissing(const JsonDocument& document, Node node) const;
  void SetMap(const JsonDocument& document, Node node, ColumnWriter& out, std::size_t row);

  Survey& survey_;
  const int depth_;
  Tally singles_;
  Tally arrays_;
  Tally objects_;
  Profile profile_;
  std::unique_ptr<JsonShape> element_;
  std::vector<Member> members_;
  std::unordered_map<std::string, std::size_t> member_of_key_;
  std::unordered_map<std::string, std::size_t> member_of_name_;
  std::unordered_map<std::string, std::size_t> member_of_lower_case_;
  Tally twins_;  // Keys of one object that differ only in case.
  bool has_too_many_keys_ = false;

  Conversion conversion_;
  std::vector<std::optional<Node>> values_;
  std::string key_;
  std::string scratch_;
};

}  // namespace skep::importing
