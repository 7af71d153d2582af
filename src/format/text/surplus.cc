#include "format/text/surplus.h"

#include <set>

#include "base/strings.h"
#include "format/text/java_values.h"
#include "format/text/line_splitter.h"

namespace skep::text {

SurplusFinder::SurplusFinder(const FileSchema& schema, const Dialect& dialect)
    : schema_(schema), dialect_(dialect) {
  if (dialect.serde == TextSerde::kCsv) {
    csv_.emplace(dialect.csv);
  } else if (dialect.IsRegex()) {
    regex_.emplace(dialect.line_pattern);
  } else if (dialect.IsJson()) {
    row_.emplace(MakeShape(Type::Struct(schema.columns), {}));
  }
}

SurplusFinder::JsonShape SurplusFinder::MakeShape(const Type& type,
                                                  std::vector<std::string> path) const {
  JsonShape shape{type};
  if (type.kind() == TypeKind::kStruct) {
    shape.keys.emplace(type.children(), path, schema_);
    path.emplace_back();
    for (const Field& field : type.children()) {
      path.back() = field.name;
      shape.members.push_back(MakeShape(field.type, path));
    }
  } else if (type.IsNested()) {
    shape.members.push_back(
        MakeShape(type.kind() == TypeKind::kMap ? type.map_value() : type.element(), path));
  }
  return shape;
}

std::optional<std::string_view> SurplusFinder::Find(std::string_view line) {
  if (dialect_.IsLazy()) {
    return InFields(schema_.columns, line, 0);
  }
  if (dialect_.IsJson()) {
    return document_.Parse(line) ? InJson(*row_, JsonDocument::kRoot) : std::nullopt;
  }
  return csv_ ? InCsv(line) : InGroups(line);
}

SurplusFinder::Found SurplusFinder::InFields(const std::vector<Field>& fields,
                                             std::string_view text, std::size_t level) {
  const bool is_long = level == 0 && dialect_.serde == TextSerde::kMultiDelimit;
  Found rest = text;
  for (std::size_t i = 0; rest; ++i) {
    if (dialect_.last_takes_rest && i + 1 == fields.size()) {
      return InLazyValue(fields[i].type, *rest, level + 1);
    }
    const std::string_view field =
        is_long ? TakeField(rest, dialect_.field_separator)
                : TakeField(rest, dialect_.separators[level], dialect_.escape);
    if (i < fields.size()) {
      if (const Found found = InLazyValue(fields[i].type, field, level + 1)) {
        return found;
      }
    } else if (!field.empty() && field != dialect_.null_text) {
      return field;
    }
  }
  return std::nullopt;
}

SurplusFinder::Found SurplusFinder::InLazyValue(const Type& type, std::string_view text,
                                                std::size_t level) {
  if (text.empty() || text == dialect_.null_text) {
    return std::nullopt;
  }
  Found rest = text;
  const auto take = [&] { return TakeField(rest, dialect_.separators[level], dialect_.escape); };
  switch (type.kind()) {
    case TypeKind::kStruct:
      return InFields(type.children(), text, level);
    case TypeKind::kMap:
      return InLazyMap(type, text, level);
    case TypeKind::kArray:
      while (rest) {
        if (const Found found = InLazyValue(type.element(), take(), level + 1)) {
          return found;
        }
      }
      return std::nullopt;
    case TypeKind::kUnion: {
      const std::int64_t tag = ParseInt64(take()).value_or(-1);
      const bool valid = rest && tag >= 0 && tag + 1 < std::ssize(type.children());
      return valid ? InLazyValue(type.children()[tag + 1].type, *rest, level + 1) : std::nullopt;
    }
    default:
      break;
  }
  std::string_view value = text;
  if (dialect_.escape && type.IsText()) {
    // Only the number of characters matters, so an escaped line break may stay a letter.
    scratch_.clear();
    for (std::size_t i = 0; i < text.size(); ++i) {
      i += text[i] == *dialect_.escape && i + 1 < text.size() ? 1 : 0;
      scratch_ += text[i];
    }
    value = scratch_;
  }
  return IsCutShort(type, value) ? Found(text) : std::nullopt;
}

// A scan drops an entry whose key is NULL or repeated.
SurplusFinder::Found SurplusFinder::InLazyMap(const Type& type, std::string_view text,
                                              std::size_t level) {
  std::set<std::string_view> keys;
  for (Found rest = text; rest;) {
    const std::string_view entry = TakeField(rest, dialect_.separators[level], dialect_.escape);
    Found value = entry;
    const std::string_view key = TakeField(value, dialect_.separators[level + 1], dialect_.escape);
    const bool is_null = key == dialect_.null_text || (key.empty() && !type.map_key().IsText());
    const bool is_dropped = is_null || !keys.insert(key).second;
    if ((is_dropped && !entry.empty()) || InLazyValue(type.map_key(), key, level + 2) ||
        (value && InLazyValue(type.map_value(), *value, level + 2))) {
      return entry;
    }
  }
  return std::nullopt;
}

SurplusFinder::Found SurplusFinder::InCsv(std::string_view line) {
  const std::vector<Field>& columns = schema_.columns;
  csv_->Start(line);
  for (std::size_t i = 0; csv_->Next(); ++i) {
    const std::string_view field = csv_->field();
    if (i < columns.size() ? IsCutShort(columns[i].type, field) : !field.empty()) {
      return field;
    }
  }
  return csv_->quote_is_open() ? Found(csv_->field()) : std::nullopt;
}

// Text outside the groups is the pattern's to drop.
SurplusFinder::Found SurplusFinder::InGroups(std::string_view line) {
  const std::vector<Field>& columns = schema_.columns;
  const int groups = regex_->Find(line) ? regex_->group_count() : 0;
  for (int i = 0; i < groups; ++i) {
    const std::string_view group = regex_->Group(i + 1).value_or("");
    if (i < std::ssize(columns) ? IsCutShort(columns[i].type, group) : !group.empty()) {
      return group;
    }
  }
  return std::nullopt;
}

SurplusFinder::Found SurplusFinder::InJson(JsonShape& shape, Node node) {
  const bool is_object = document_.IsObject(node);
  if (document_.IsNull(node)) {
    return std::nullopt;
  }
  if (!shape.type.IsNested()) {
    const std::string_view text = document_.Unquoted(node, scratch_);
    return IsCutShort(shape.type, text) ? Found(text) : std::nullopt;
  }
  if (shape.keys) {
    return InJsonStruct(shape, node);
  }
  if (shape.type.kind() == TypeKind::kArray && !document_.IsArray(node)) {
    return InJson(shape.members[0], node);  // To OpenX it is an array of one.
  }
  std::set<std::string> keys;
  for (Node item = node + 1; item < document_.After(node); item = document_.After(item)) {
    if (is_object) {
      const std::string_view key = document_.Unquoted(item++, scratch_);
      if (IsCutShort(shape.type.map_key(), key) ||
          !keys.insert(LowersJsonKeys(schema_) ? ToLower(key) : std::string(key)).second) {
        return key;
      }
    }
    if (const Found found = InJson(shape.members[0], item)) {
      return found;
    }
  }
  return std::nullopt;
}

SurplusFinder::Found SurplusFinder::InJsonStruct(JsonShape& shape, Node node) {
  const bool is_object = document_.IsObject(node);
  if (is_object) {
    shape.keys->Match(document_, node);
  } else {
    shape.keys->MatchElements(document_, node);
  }
  std::set<Node> shown;
  for (std::size_t i = 0; i < shape.members.size(); ++i) {
    if (const std::optional<Node> value = shape.keys->value(i)) {
      shown.insert(*value);
      if (const Found found = InJson(shape.members[i], *value)) {
        return found;
      }
    }
  }
  for (Node item = node + 1; item < document_.After(node);) {
    const Node value = is_object ? item + 1 : item;
    if (!shown.contains(value) && !document_.IsNull(value)) {
      return document_.Source(item);
    }
    item = document_.After(value);
  }
  return std::nullopt;
}

}  // namespace skep::text
