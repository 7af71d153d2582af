#include "format/orc/iceberg_attributes.h"

#include "base/strings.h"
#include "format/orc/library.h"

namespace skep::orc_format {
namespace {

constexpr std::string_view kIdAttribute = "iceberg.id";

FieldId IdsBelow(const proto::Footer& footer, std::uint64_t column) {
  const proto::Footer::Type& type = footer.types(static_cast<int>(column));
  FieldId ids{.id = IcebergIdOf(type)};
  for (const std::uint64_t member : type.subtypes()) {
    ids.members.push_back(IdsBelow(footer, member));
  }
  if (type.kind() == orc::MAP) {
    ids.members = {{.members = std::move(ids.members)}};
  } else if (type.kind() == orc::UNION) {
    ids.members.emplace(ids.members.begin());  // The tag.
  }
  return ids;
}

void AddAttributesBelow(proto::Footer& footer, std::uint64_t column, const FieldId& ids) {
  proto::Footer::Type& type = *footer.mutable_types(static_cast<int>(column));
  const auto add = [&](std::string_view name, const std::string& value) {
    proto::Footer::UserMetadata& attribute = *type.add_attributes();
    attribute.set_name(name);
    attribute.set_value(value);
  };
  if (ids.id != kNoFieldId) {
    add(kIdAttribute, std::to_string(ids.id));
    add("iceberg.required", ids.required ? "true" : "false");
  }
  if (ids.kind == FieldId::Kind::kTime) {
    add("iceberg.long-type", "TIME");
  } else if (ids.kind == FieldId::Kind::kUuid) {
    add("iceberg.binary-type", "UUID");
  } else if (ids.kind == FieldId::Kind::kFixed) {
    add("iceberg.binary-type", "FIXED");
    add("iceberg.length", std::to_string(ids.size));
  }
  const FieldId& parent = type.kind() == orc::MAP ? ids.members.at(0) : ids;
  for (int i = 0; i < type.subtypes_size(); ++i) {
    AddAttributesBelow(footer, type.subtypes(i), parent.members.at(i));
  }
}

}  // namespace

int IcebergIdOf(const proto::Footer::Type& type) {
  for (const proto::Footer::UserMetadata& attribute : type.attributes()) {
    if (attribute.name() == kIdAttribute) {
      return static_cast<int>(ParseInt64(attribute.value()).value_or(kNoFieldId));
    }
  }
  return kNoFieldId;
}

StoredFields StoredFieldsOf(const Tail& tail) {
  if (!tail.HasStructRoot()) {
    return {ColumnsOf(tail), {.members = {IdsBelow(tail.footer(), 0)}}};
  }
  return {ColumnsOf(tail), IdsBelow(tail.footer(), 0)};
}

void AddIcebergAttributes(proto::Footer& footer, const FieldId& row) {
  AddAttributesBelow(footer, 0, row);
}

}  // namespace skep::orc_format
