#include "format/avro/hive_types.h"

#include <utility>

#include "base/strings.h"
#include "base/transformed.h"
#include "skep/error.h"

namespace skep::avro {
namespace {

using Kind = Schema::Kind;

bool StandsForMap(const Schema& array) {
  return array.logical == "map" && array.members[0]->fields.size() == 2;
}

// A logical type that is unknown or invalid counts as the type beneath it, as Avro prescribes.
class TypeMapper {
 public:
  TypeMapper(Typing typing, const std::string& subject) : typing_(typing), subject_(subject) {}

  std::vector<Field> FieldsOf(const Schema& record) const {
    return Transformed(record.fields, [&](const RecordField& field) {
      if (typing_ == Typing::kTable) {
        return Field{ToLower(field.name), TypeOf(*field.type), field.doc};
      }
      const bool is_respelled = typing_ == Typing::kIceberg && !field.iceberg_name.empty();
      return Field{is_respelled ? field.iceberg_name : field.name, TypeOf(*field.type)};
    });
  }

 private:
  Type TypeOf(const Schema& type) const {
    switch (type.kind) {
      case Kind::kNull:
        break;
      case Kind::kBoolean:
        return TypeKind::kBoolean;
      case Kind::kInt:
        return type.logical == "date" ? TypeKind::kDate : TypeKind::kInt;
      case Kind::kLong:
        return IsTimestamp(type) ? TypeKind::kTimestamp : TypeKind::kBigInt;
      case Kind::kFloat:
        return TypeKind::kFloat;
      case Kind::kDouble:
        return TypeKind::kDouble;
      case Kind::kBytes:
      case Kind::kFixed:
        return IsDecimal(type) && type.precision <= Type::kMaxPrecision
                   ? Type::Decimal(type.precision, type.scale)
                   : TypeKind::kBinary;
      case Kind::kString:
      case Kind::kEnum:
        return TextTypeOf(type);
      case Kind::kRecord:
        return type.fields.empty() ? NoValues() : Type::Struct(FieldsOf(type));
      case Kind::kArray:
        return ArrayTypeOf(type);
      case Kind::kMap:
        return Type::Map(TypeKind::kString, TypeOf(*type.members[0]));
      case Kind::kUnion:
        return UnionTypeOf(type);
    }
    return NoValues();
  }

  // No table can have a column of type VOID.
  Type NoValues() const { return typing_ == Typing::kTable ? TypeKind::kString : TypeKind::kVoid; }

  bool IsTimestamp(const Schema& type) const {
    return typing_ == Typing::kTable ? type.logical == "timestamp-millis" : NanosPerUnit(type) > 0;
  }

  static Type TextTypeOf(const Schema& type) {
    if (type.logical == "char" && type.size >= 1 && type.size <= Type::kMaxCharLength) {
      return Type::Char(type.size);
    }
    return type.logical == "varchar" && type.size >= 1 && type.size <= Type::kMaxVarcharLength
               ? Type::Varchar(type.size)
               : TypeKind::kString;
  }

  Type ArrayTypeOf(const Schema& type) const {
    const Type item = TypeOf(*type.members[0]);
    return typing_ == Typing::kIceberg && StandsForMap(type)
               ? Type::Map(item.children()[0].type, item.children()[1].type)
               : Type::Array(item);
  }

  // Any column can be NULL, so that is no alternative of its own.
  Type UnionTypeOf(const Schema& type) const {
    const std::vector<Type> alternatives = Transformed(
        BranchesWithValues(type), [&](const Schema* branch) { return TypeOf(*branch); });
    if (alternatives.empty()) {
      return NoValues();
    }
    if (alternatives.size() > INT8_MAX) {
      throw Error(ErrorCode::kLimitExceeded, subject_ + " has a union of more than 127 types");
    }
    const bool is_union =
        alternatives.size() > 1 || (typing_ == Typing::kTable && type.members.size() == 1);
    return is_union ? Type::Union(alternatives) : alternatives[0];
  }

  const Typing typing_;
  const std::string& subject_;
};

FieldId IdsOf(const Schema& type, int id) {
  const std::vector<const Schema*> branches = BranchesWithValues(type);
  FieldId ids{.id = id, .required = type.kind != Kind::kUnion};
  if (branches.size() > 1) {
    ids.members.emplace_back();  // The tag.
    for (const Schema* branch : branches) {
      ids.members.push_back(IdsOf(*branch, kNoFieldId));
    }
    return ids;
  }
  const Schema& value = branches.empty() ? type : *branches[0];
  for (const RecordField& field : value.fields) {
    ids.members.push_back(IdsOf(*field.type, field.id));
  }
  if (value.kind == Kind::kArray) {
    ids.members = {IdsOf(*value.members[0], StandsForMap(value) ? kNoFieldId : value.member_id)};
  } else if (value.kind == Kind::kMap) {
    const FieldId key{.id = value.key_id, .required = true};
    ids.members = {{.members = {key, IdsOf(*value.members[0], value.member_id)}}};
  }
  return ids;
}

}  // namespace

std::vector<Field> ColumnsOf(const Schema& row, Typing typing, const std::string& subject) {
  const std::vector<const Schema*> branches = BranchesWithValues(row);
  if (branches.size() != 1 || branches[0]->kind != Kind::kRecord) {
    throw Error(ErrorCode::kInvalid, subject + " is not a record");
  }
  return TypeMapper(typing, subject).FieldsOf(*branches[0]);
}

StoredFields IcebergFieldsOf(const Schema& row, const std::string& subject) {
  return {ColumnsOf(row, Typing::kIceberg, subject), IdsOf(row, kNoFieldId)};
}

bool IsDecimal(const Schema& type) {
  return (type.kind == Kind::kBytes || type.kind == Kind::kFixed) && type.logical == "decimal" &&
         type.precision >= 1 && type.scale >= 0 &&
         type.scale <= std::min(type.precision, Type::kMaxPrecision);
}

std::int64_t NanosPerUnit(const Schema& type) {
  std::string_view name = type.kind == Kind::kLong ? std::string_view(type.logical) : "";
  if (constexpr std::string_view kLocal = "local-"; name.starts_with(kLocal)) {
    name.remove_prefix(kLocal.size());
  }
  return name == "timestamp-millis"   ? 1'000'000
         : name == "timestamp-micros" ? 1000
         : name == "timestamp-nanos"  ? 1
                                      : 0;
}

}  // namespace skep::avro
