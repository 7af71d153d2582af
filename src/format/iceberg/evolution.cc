#include "format/iceberg/evolution.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/strings.h"
#include "format/iceberg/schema_json.h"
#include "model/table.h"
#include "skep/error.h"

namespace skep::iceberg {
namespace {

bool IsWidening(const Type& old, const Type& wanted) {
  return (old == TypeKind::kInt && wanted == TypeKind::kBigInt) ||
         (old == TypeKind::kFloat && wanted == TypeKind::kDouble) ||
         (old.kind() == TypeKind::kDecimal && wanted.kind() == TypeKind::kDecimal &&
          old.scale() == wanted.scale() && old.precision() <= wanted.precision());
}

// For each of the wanted fields, the old one that it goes on from.
std::vector<std::optional<std::size_t>> PairFields(const std::vector<Field>& old,
                                                   const std::vector<Field>& wanted) {
  std::vector<std::optional<std::size_t>> pairs;
  pairs.reserve(wanted.size());
  for (const Field& field : wanted) {
    pairs.push_back(FindField(old, field.name));
  }
  const auto unpaired = std::ranges::find(pairs, std::optional<std::size_t>());
  if (const auto place = static_cast<std::size_t>(unpaired - pairs.begin());
      old.size() == wanted.size() && std::ranges::count(pairs, std::optional<std::size_t>()) == 1 &&
      !FindField(wanted, old[place].name)) {
    *unpaired = place;
  }
  return pairs;
}

// Files without ids keep the names that they had.
void ExtendMapping(std::vector<MappedName>& mapping, const std::vector<MappedName>& current,
                   int last_old_id) {
  for (const MappedName& field : current) {
    const std::string& name = field.names[0];
    const bool is_free = std::ranges::none_of(mapping, [&](const MappedName& other) {
      return std::ranges::count(other.names, name) > 0;
    });
    if (const auto known = std::ranges::find(mapping, field.id, &MappedName::id);
        known != mapping.end()) {
      ExtendMapping(known->members, field.members, last_old_id);
    } else if (is_free && field.id > last_old_id) {
      mapping.push_back(field);
    }
  }
}

std::string NameOfPartitionField(const std::string& column, const Transform& transform) {
  switch (transform.kind) {
    case Transform::Kind::kIdentity:
      return column;
    case Transform::Kind::kBucket:
      return column + "_bucket";
    case Transform::Kind::kTruncate:
      return column + "_trunc";
    default:
      return column + "_" + (transform.IsOfTime() ? transform.text : "null");
  }
}

// A field that an earlier spec had keeps its id and name.
PartitionField FieldFor(Metadata& metadata, const PartitionTerm& term) {
  const std::optional<FieldPlace> source = FindByName(metadata.schema(), term.column);
  if (!source) {
    throw Error(ErrorCode::kColumnNotFound,
                fmt::format("the partition spec names '{}', which is not a column", term.column),
                SuggestName(term.column, FieldNames(metadata.schema().columns)));
  }
  const bool is_truncatable = source->ids->kind == FieldId::Kind::kPlain;
  if (!AppliesTo(term.transform, source->type) ||
      (term.transform.kind == Transform::Kind::kTruncate && !is_truncatable)) {
    throw Error(ErrorCode::kArgumentType,
                fmt::format("cannot partition by {} of '{}', which is {}", term.transform.text,
                            term.column, source->type.ToString()));
  }
  std::set<std::string> taken;
  for (const PartitionSpec& spec : metadata.specs) {
    for (const PartitionField& field : spec.fields) {
      if (field.source_id == source->ids->id && field.transform == term.transform) {
        return field;
      }
      taken.insert(field.name);
    }
  }
  const std::string usual = NameOfPartitionField(source->name, term.transform);
  std::string name = usual;
  for (int number = 2;
       taken.contains(name) || (name != source->name && FindByName(metadata.schema(), name));
       ++number) {
    name = fmt::format("{}_{}", usual, number);
  }
  return {source->ids->id, ++metadata.last_partition_id, name, term.transform};
}

}  // namespace

SchemaEdit::SchemaEdit(Metadata& metadata, std::string table)
    : metadata_(metadata),
      table_(std::move(table)),
      schema_(metadata.schema()),
      last_old_id_(metadata.last_column_id) {
  schema_.json.clear();
}

bool SchemaEdit::Has(const std::string& column) const {
  return FindField(schema_.columns, column).has_value();
}

std::size_t SchemaEdit::IndexOf(const std::string& column) const {
  if (const std::optional<std::size_t> index = FindField(schema_.columns, column)) {
    return *index;
  }
  throw Error(ErrorCode::kColumnNotFound, fmt::format("{} has no column '{}'", table_, column),
              SuggestName(column, FieldNames(schema_.columns)));
}

void SchemaEdit::Add(const Field& column) {
  schema_.columns.push_back({column.name, StorableType(column), column.comment});
  schema_.row.members.push_back(NewIds(schema_.columns.back().type, metadata_.last_column_id));
}

void SchemaEdit::Drop(const std::string& column) {
  const auto index = static_cast<std::ptrdiff_t>(IndexOf(column));
  CheckUnused(schema_.row.members[index], column);
  schema_.columns.erase(schema_.columns.begin() + index);
  schema_.row.members.erase(schema_.row.members.begin() + index);
}

// Several engines cannot open a table whose specs, even old ones, name a field that it lacks.
void SchemaEdit::CheckUnused(const FieldId& ids, const std::string& column) const {
  const bool partitions = std::ranges::any_of(metadata_.specs, [&](const PartitionSpec& spec) {
    return std::ranges::count(spec.fields, ids.id, &PartitionField::source_id) > 0;
  });
  const char* use = partitions                             ? "is or was partitioned by it"
                    : metadata_.sorted_by.contains(ids.id) ? "is sorted by it"
                    : std::ranges::count(schema_.identifier_ids, ids.id) > 0
                        ? "identifies rows by it"
                        : nullptr;
  if (use != nullptr) {
    throw Error(ErrorCode::kInvalid,
                fmt::format("cannot drop '{}', since {} {}", column, table_, use));
  }
  for (const FieldId& member : ids.members) {
    CheckUnused(member, column);
  }
}

void SchemaEdit::Change(const std::string& column, const Field& changed, bool has_comment) {
  const std::size_t index = IndexOf(column);
  Field& field = schema_.columns[index];
  field.type = Changed(field.type, StorableType(changed), schema_.row.members[index], column);
  field.name = EqualsIgnoreCase(field.name, changed.name) ? field.name : changed.name;
  field.comment = has_comment ? changed.comment : field.comment;
}

Type SchemaEdit::Changed(const Type& old, const Type& wanted, FieldId& ids,
                         const std::string& column) {
  if (ShownType(old, ids) == wanted) {
    return old;
  }
  if (ids.kind == FieldId::Kind::kPlain && IsWidening(old, wanted)) {
    return wanted;
  }
  if (old.kind() == wanted.kind() && old.kind() == TypeKind::kStruct) {
    return ChangedStruct(old, wanted, ids, column);
  }
  if (old.kind() == wanted.kind() && old.kind() == TypeKind::kArray) {
    return Type::Array(Changed(old.element(), wanted.element(), ids.members[0], column));
  }
  if (old.kind() == wanted.kind() && old.kind() == TypeKind::kMap &&
      ShownType(old.map_key(), ids.members[0].members[0]) == wanted.map_key()) {
    return Type::Map(old.map_key(), Changed(old.map_value(), wanted.map_value(),
                                            ids.members[0].members[1], column));
  }
  throw Error(ErrorCode::kColumnMismatch,
              fmt::format("Iceberg cannot change {} to {} in column '{}'",
                          ShownType(old, ids).ToString(), wanted.ToString(), column),
              "It widens only INT to BIGINT, FLOAT to DOUBLE, and the precision of a DECIMAL.");
}

Type SchemaEdit::ChangedStruct(const Type& old, const Type& wanted, FieldId& ids,
                               const std::string& column) {
  const std::vector<FieldId> old_ids = std::exchange(ids.members, {});
  std::vector<Field> fields = wanted.children();
  const auto pairs = PairFields(old.children(), fields);
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (!pairs[i]) {
      ids.members.push_back(NewIds(fields[i].type, metadata_.last_column_id));
      continue;
    }
    const Field& before = old.children()[*pairs[i]];
    fields[i].type =
        Changed(before.type, fields[i].type, ids.members.emplace_back(old_ids[*pairs[i]]), column);
    fields[i].name = EqualsIgnoreCase(before.name, fields[i].name) ? before.name : fields[i].name;
    fields[i].comment = fields[i].comment.empty() ? before.comment : fields[i].comment;
  }
  for (std::size_t i = 0; i < old_ids.size(); ++i) {
    if (std::ranges::count(pairs, std::optional(i)) == 0) {
      CheckUnused(old_ids[i], column + "." + old.children()[i].name);
    }
  }
  return Type::Struct(std::move(fields));
}

void SchemaEdit::Move(const std::string& column, const std::string& after) {
  const auto from = static_cast<std::ptrdiff_t>(IndexOf(column));
  const auto to = static_cast<std::ptrdiff_t>(after.empty() ? 0 : IndexOf(after) + 1);
  const auto move = [&](auto& items) {
    const auto start = items.begin();
    from < to ? std::rotate(start + from, start + from + 1, start + to)
              : std::rotate(start + to, start + from, start + from + 1);
  };
  move(schema_.columns);
  move(schema_.row.members);
}

void SchemaEdit::MakeOptional(const std::string& column) {
  FieldId& ids = schema_.row.members[IndexOf(column)];
  if (std::ranges::count(schema_.identifier_ids, ids.id) > 0) {
    throw Error(ErrorCode::kInvalid,
                fmt::format("'{}' cannot be NULL, since {} identifies rows by it", column, table_));
  }
  ids.required = false;
}

void SchemaEdit::Finish() {
  if (schema_.columns.empty()) {
    throw Error(ErrorCode::kInvalid, "a table needs a column");
  }
  std::set<std::string> names;
  for (std::size_t i = 0; i < schema_.columns.size(); ++i) {
    const std::string& name = schema_.columns[i].name;
    const auto clashes = [&](const PartitionField& field) {
      return field.name == name && field.source_id != schema_.row.members[i].id;
    };
    if (!names.insert(ToLower(name)).second ||
        std::ranges::any_of(metadata_.spec().fields, clashes)) {
      throw Error(ErrorCode::kDuplicateColumn,
                  fmt::format("{} already has a column or partition field '{}'", table_, name));
    }
  }
  if (ToJson(schema_) == ToJson(metadata_.schema())) {
    return;
  }
  metadata_.schema_id = schema_.id = std::ranges::max(metadata_.schemas, {}, &Schema::id).id + 1;
  metadata_.schemas.push_back(schema_);
  metadata_.BindSpecs();
  if (std::optional<std::vector<MappedName>> mapping = metadata_.NameMapping()) {
    ExtendMapping(*mapping, MappingOf(schema_), last_old_id_);
    metadata_.SetNameMapping(*mapping);
  }
}

void SetPartitioning(Metadata& metadata, const std::vector<PartitionTerm>& terms) {
  PartitionSpec spec{
      metadata.specs.empty() ? 0 : std::ranges::max(metadata.specs, {}, &PartitionSpec::id).id + 1};
  for (const PartitionTerm& term : terms) {
    PartitionField field = FieldFor(metadata, term);
    if (std::ranges::any_of(spec.fields, [&](const PartitionField& other) {
          return other.name == field.name ||
                 (other.source_id == field.source_id && other.transform.IsOfTime() &&
                  field.transform.IsOfTime());
        })) {
      throw Error(
          ErrorCode::kInvalid,
          fmt::format("the partition spec divides by '{}' twice in the same way", term.column));
    }
    spec.fields.push_back(std::move(field));
  }
  const auto same = std::ranges::find_if(metadata.specs, [&](const PartitionSpec& other) {
    return ToJson(other.fields) == ToJson(spec.fields);
  });
  metadata.spec_id = same != metadata.specs.end() ? same->id : metadata.specs.emplace_back(spec).id;
  metadata.BindSpecs();
}

}  // namespace skep::iceberg
