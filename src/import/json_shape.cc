#include "import/json_shape.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "base/transformed.h"
#include "functions/letters.h"
#include "import/csv_and_json.h"
#include "import/names.h"

namespace skep::importing {
namespace {

// Deeper values stay JSON text, and an object with more keys is a map.
constexpr int kDeepestShape = 20;
constexpr std::size_t kMostFields = 256;

void SetJsonText(const JsonDocument& document, JsonDocument::Node node, ColumnWriter& out,
                 std::size_t row) {
  if (document.IsNull(node)) {
    return out.SetNull(row);
  }
  std::string text;
  document.IsString(node) ? document.AppendText(text, node) : document.AppendCompact(text, node);
  out.Set(row, text);
}

}  // namespace

void JsonShape::Add(const JsonDocument& document, Node node, Place place) {
  if (document.IsObject(node)) {
    objects_.Add(document.Source(node), place);
    if (depth_ < kDeepestShape) {
      AddObject(document, node, place);
    }
  } else if (document.IsArray(node)) {
    arrays_.Add(document.Source(node), place);
    if (!element_) {
      element_ = std::make_unique<JsonShape>(survey_, depth_ + 1);
    }
    for (Node at = node + 1; at < document.After(node) && depth_ < kDeepestShape;
         at = document.After(at)) {
      element_->Add(document, at, place);
    }
  } else if (!IsMissing(document, node)) {
    singles_.Add(document.Source(node), place);
    profile_.Add(
        document.Unquoted(node, scratch_),
        document.IsString(node) ? Profile::Origin::kJsonString : Profile::Origin::kJsonLiteral,
        place, survey_.context.options);
  }
}

void JsonShape::AddObject(const JsonDocument& document, Node node, Place place) {
  for (Node at = node + 1; at < document.After(node) && !has_too_many_keys_;
       at = document.After(at + 1)) {
    key_ = document.Unquoted(at, scratch_);
    auto found = member_of_key_.find(key_);
    if (found == member_of_key_.end()) {
      found = member_of_key_.emplace(key_, MemberFor(key_, place)).first;
      has_too_many_keys_ = depth_ > 0 && member_of_key_.size() > kMostFields;
    }
    Member& member = members_[found->second];
    if (member.last_object == objects_.count && member.last_key == &found->first) {
      survey_.repeated_keys.Add(key_, place);
    } else if (member.last_object == objects_.count) {
      survey_.spellings_clash = true;
    }
    if (std::exchange(members_[member.first_spelling].last_object_in_any_case, objects_.count) ==
            objects_.count &&
        member.last_object != objects_.count) {
      twins_.Add(key_, place);
    }
    member.last_object = objects_.count;
    member.last_key = &found->first;
    member.shape->Add(document, at + 1, place);
  }
}

std::size_t JsonShape::MemberFor(const std::string& key, Place place) {
  if (++survey_.keys > kMostColumns) {
    throw Error(
        ErrorCode::kLimitExceeded,
        fmt::format("{} brings the different keys to more than {}", place.ToString(), kMostColumns),
        "To keep each line as one string, give --format csv --separator none --quote none "
        "--header=false.");
  }
  if (const std::string name = CleanName(key); survey_.merges_spellings && !name.empty()) {
    if (const auto [found, added] = member_of_name_.try_emplace(name, members_.size()); !added) {
      return found->second;
    }
  }
  const std::size_t first =
      member_of_lower_case_.try_emplace(JavaLowerCase(key), members_.size()).first->second;
  members_.push_back({key, std::make_unique<JsonShape>(survey_, depth_ + 1), first});
  return members_.size() - 1;
}

bool JsonShape::IsMissing(const JsonDocument& document, Node node) const {
  std::string scratch;
  return document.IsNull(node) ||
         std::ranges::any_of(survey_.context.options.null_texts, [&](const std::string& text) {
           return text == document.Unquoted(node, scratch);
         });
}

JsonShape::Form JsonShape::form() const {
  if (!objects_ && !arrays_) {
    return Form::kSingle;
  }
  if (singles_ || (objects_ && arrays_) || depth_ >= kDeepestShape) {
    return Form::kText;
  }
  if (arrays_) {
    return Form::kArray;
  }
  return has_too_many_keys_ || members_.empty() ? Form::kMap : Form::kStruct;
}

void JsonShape::CollectProfiles(std::vector<const Profile*>& profiles) const {
  if (form() == Form::kSingle) {
    profiles.push_back(&profile_);
  } else if (form() == Form::kArray) {
    element_->CollectProfiles(profiles);
  } else if (form() == Form::kStruct) {
    for (const Member& member : members_) {
      member.shape->CollectProfiles(profiles);
    }
  }
}

Field JsonShape::Resolve(const std::string& path, TypeChooser& chooser) {
  switch (form()) {
    case Form::kSingle:
      conversion_ = chooser.Choose(path, profile_);
      return conversion_.column;
    case Form::kArray:
      return {path, Type::Array(element_->Resolve(path, chooser).type)};
    case Form::kMap:
      return {path, Type::Map(TypeKind::kString, TypeKind::kString)};
    case Form::kText:
      if (depth_ < kDeepestShape) {
        survey_.context.warnings.Add(fmt::format(
            "column {} is STRING, and holds JSON, because {} and {}.", path,
            (objects_ ? objects_ : arrays_).Example(), (singles_ ? singles_ : arrays_).Example()));
      }
      return {path, TypeKind::kString};
    case Form::kStruct:
      break;
  }
  const std::vector<std::string> names = DistinctNames(Transformed(members_, &Member::key));
  std::vector<Field> fields(names.size());
  for (std::size_t i = 0; i < names.size(); ++i) {
    fields[i] =
        members_[i].shape->Resolve(path.empty() ? names[i] : path + "." + names[i], chooser);
    fields[i].name = names[i];
  }
  return {path, Type::Struct(std::move(fields))};
}

Type JsonShape::PlainType() const {
  if (form() == Form::kSingle) {
    return profile_.PlainType();
  }
  if (form() == Form::kArray) {
    return Type::Array(element_->PlainType());
  }
  if (form() == Form::kText) {
    return TypeKind::kString;
  }
  if (twins_ && form() == Form::kStruct) {
    throw Error(ErrorCode::kDuplicateColumn,
                twins_.Example() + " beside a key that is the same to HiveQL",
                "skep import copies both into a table.");
  }
  std::vector<Field> fields;
  for (std::size_t i = 0; i < members_.size() && form() == Form::kStruct; ++i) {
    std::string name = JavaLowerCase(members_[i].key);
    // The SerDe ignores case, so it reads two spellings into one field, which may hold anything.
    if (const std::optional<std::size_t> same = FindField(fields, name)) {
      fields[*same].type = TypeKind::kString;
    } else {
      fields.push_back({std::move(name), members_[i].shape->PlainType()});
    }
  }
  return fields.empty() ? Type::Map(TypeKind::kString, TypeKind::kString)
                        : Type::Struct(std::move(fields));
}

void JsonShape::AddTraits(std::uint64_t place, Traits& traits) const {
  traits.Add(place, Traits::Of(singles_ ? "single" : ""));
  traits.Add(place, Traits::Of(arrays_ ? "array" : ""));
  traits.Add(place, Traits::Of(objects_ ? "object" : ""));
  traits.Add(place, Traits::Of(has_too_many_keys_ ? "map" : ""));
  traits.Add(place, Traits::Of(twins_ ? "twins" : ""));
  profile_.AddTraits(place, traits);
  if (element_) {
    element_->AddTraits(Traits::Of(place, Traits::Of("[]")), traits);
  }
  for (std::size_t i = 0; i < members_.size() && !has_too_many_keys_; ++i) {
    members_[i].shape->AddTraits(Traits::Of(place, Traits::Of(members_[i].key)), traits);
  }
}

void JsonShape::Set(const JsonDocument& document, Node node, Place place, ColumnWriter& out,
                    std::size_t row) {
  if (IsMissing(document, node)) {
    return out.SetNull(row);
  }
  const Form own = form();
  if (own == Form::kText) {
    return SetJsonText(document, node, out, row);
  }
  if (document.IsArray(node) != (own == Form::kArray) ||
      document.IsObject(node) != (own > Form::kArray)) {
    throw Error(ErrorCode::kInvalid, place.ToString() + " changed while it was being imported");
  }
  if (own == Form::kSingle) {
    conversion_.Set(document.Unquoted(node, scratch_), place, out, row);
  } else if (own == Form::kMap) {
    SetMap(document, node, out, row);
  } else if (own == Form::kStruct) {
    SetMembers(
        document, node, place, [&](std::size_t i) -> ColumnWriter& { return out.child(i); }, row);
  } else {
    std::vector<Node> elements;
    document.AppendElements(elements, node);
    std::size_t next = out.SetList(row, elements.size());
    for (const Node element : elements) {
      element_->Set(document, element, place, out.child(0), next++);
    }
  }
}

void JsonShape::SetMembers(const JsonDocument& document, Node node, Place place,
                           const std::function<ColumnWriter&(std::size_t)>& writer,
                           std::size_t row) {
  values_.assign(members_.size(), std::nullopt);
  for (Node at = node + 1; at < document.After(node); at = document.After(at + 1)) {
    key_ = document.Unquoted(at, scratch_);
    const auto found = member_of_key_.find(key_);
    if (found == member_of_key_.end()) {
      throw Error(ErrorCode::kInvalid, place.ToString() + " changed while it was being imported");
    }
    values_[found->second] = at + 1;
  }
  for (std::size_t i = 0; i < members_.size(); ++i) {
    if (const std::optional<Node> value = values_[i]) {
      members_[i].shape->Set(document, *value, place, writer(i), row);
    } else {
      writer(i).SetNull(row);
    }
  }
}

void JsonShape::SetMap(const JsonDocument& document, Node node, ColumnWriter& out,
                       std::size_t row) {
  std::map<std::string, Node> entries;
  for (Node at = node + 1; at < document.After(node); at = document.After(at + 1)) {
    entries[std::string(document.Unquoted(at, scratch_))] = at + 1;
  }
  std::size_t next = out.SetList(row, entries.size());
  for (const auto& [key, value] : entries) {
    out.child(0).child(0).Set(next, key);
    SetJsonText(document, value, out.child(0).child(1), next++);
  }
}

}  // namespace skep::importing
