#include "format/parquet/column_plan.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "base/strings.h"
#include "base/transformed.h"
#include "format/narrowing.h"
#include "format/parquet/file_columns.h"
#include "layout/column_renames.h"
#include "skep/error.h"

namespace skep::parquet {
namespace {

Type StoredStruct(const std::vector<ColumnPlan>& members) {
  std::vector<Field> fields;
  fields.reserve(members.size());
  for (const ColumnPlan& member : members) {
    fields.push_back({"f" + std::to_string(fields.size()), member.stored});
  }
  return Type::Struct(std::move(fields));
}

// Reads the first leaf under `shape`, for the sake of its levels.
ColumnPlan PlanLevelsOnly(const Shape& shape) {
  ColumnPlan plan{.shape = &shape};
  if (shape.kind == Shape::Kind::kLeaf) {
    plan.stored = PhysicalTypeOf(*shape.element);
    return plan;
  }
  plan.members.push_back(PlanLevelsOnly(shape.children[0]));
  plan.stored = shape.kind == Shape::Kind::kList ? Type::Array(plan.members[0].stored)
                                                 : StoredStruct(plan.members);
  return plan;
}

}  // namespace

Planner::Planner(const FileSchema& schema, const thrift::FileMetaData& footer, const Shape& root,
                 const std::string& path, ScanLosses& losses)
    : schema_(schema),
      footer_(footer),
      root_(root),
      path_(path),
      losses_(losses),
      time_rules_(footer, path, schema.settings, /*is_verbatim=*/schema.ids != nullptr),
      by_position_(!schema.ids && ReadsParquetByPosition(schema)) {
  if (schema.ids) {
    NoteNewNames(root,
                 Type::Struct(NamedByIds(OutlineOf(root), schema.columns, *schema.ids, path)));
  } else if (const ColumnRenames renames = ReadRenames(schema.properties); !renames.empty()) {
    NoteNewNames(root, Type::Struct(WithCurrentNames(renames, OutlineOf(root).columns)));
  }
}

void Planner::NoteNewNames(const Shape& shape, const Type& renamed) {
  for (std::size_t i = 0; i < shape.children.size(); ++i) {
    const Field& field = renamed.children()[i];
    if (field.name != shape.children[i].name) {
      new_names_.emplace(&shape.children[i], field.name);
    }
    NoteNewNames(shape.children[i], field.type);
  }
}

const Shape* Planner::FindMember(const Shape& parent, const std::vector<Field>& fields,
                                 std::size_t index, bool by_position, const Field& column) const {
  if (by_position) {
    return index < parent.children.size() ? &parent.children[index] : nullptr;
  }
  const auto matches = [&](const Shape& child) {
    const auto renamed = new_names_.find(&child);
    return EqualsIgnoreCase(renamed == new_names_.end() ? child.name : renamed->second,
                            fields[index].name);
  };
  const auto end = parent.children.end();
  const auto found = std::find_if(parent.children.begin(), end, matches);
  if (found == end) {
    return nullptr;
  }
  if (const auto twin = std::find_if(found + 1, end, matches); twin != end) {
    SiteOf(column).Note(TwinNames(found->name, twin->name));
  }
  return &*found;
}

ColumnPlan Planner::Plan(std::size_t column, const Type* used) const {
  const Field& field = schema_.columns[column];
  return PlanValue(FindMember(root_, schema_.columns, column, by_position_, field), field.type,
                   used != nullptr ? *used : field.type, field,
                   /*is_map_entry=*/false);
}

ColumnPlan Planner::PlanValue(const Shape* shape, const Type& declared, const Type& used,
                              const Field& column, bool is_map_entry) const {
  ColumnPlan plan{.declared = declared};
  if (shape == nullptr || used.kind() == TypeKind::kVoid ||
      (shape->kind == Shape::Kind::kLeaf && IsNullType(*shape->element))) {
    return plan;
  }
  plan.shape = shape;
  if (shape->kind == Shape::Kind::kLeaf) {
    PlanLeaf(plan, column);
  } else if (shape->kind == Shape::Kind::kStruct) {
    if (declared.kind() != TypeKind::kStruct) {
      Refuse(column, "a struct", declared);
    }
    PlanStruct(plan, used, column, is_map_entry);
  } else {
    if (declared.physical() != Physical::kList) {
      Refuse(column, "an array or map", declared);
    }
    const Shape& item = shape->children[0];
    ColumnPlan element = PlanValue(&item, declared.element(), used.element(), column,
                                   declared.kind() == TypeKind::kMap);
    plan.member_of_field.push_back(element.shape != nullptr ? std::optional(0) : std::nullopt);
    plan.members.push_back(element.shape != nullptr ? std::move(element) : PlanLevelsOnly(item));
    plan.stored = Type::Array(plan.members[0].stored);
    plan.verbatim = plan.members[0].verbatim;
  }
  return plan;
}

void Planner::PlanStruct(ColumnPlan& plan, const Type& used, const Field& column,
                         bool is_map_entry) const {
  const std::vector<Field>& fields = plan.declared.children();
  plan.verbatim = true;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    ColumnPlan member =
        PlanValue(FindMember(*plan.shape, fields, i, by_position_ || is_map_entry, column),
                  fields[i].type, used.children()[i].type, column, /*is_map_entry=*/false);
    plan.verbatim &= member.verbatim;
    plan.member_of_field.emplace_back();
    if (member.shape != nullptr) {
      plan.member_of_field.back() = plan.members.size();
      plan.members.push_back(std::move(member));
    }
  }
  if (plan.members.empty()) {
    plan.members.push_back(PlanLevelsOnly(plan.shape->children[0]));
  }
  plan.stored = StoredStruct(plan.members);
}

void Planner::PlanLeaf(ColumnPlan& plan, const Field& column) const {
  std::optional<Leaf> leaf = DescribeLeaf(*plan.shape->element, plan.declared, time_rules_);
  if (!leaf) {
    Refuse(column, "a type that Hive lacks", plan.declared);
  }
  if (!CanReadAs(leaf->natural, plan.declared)) {
    // Some writers give a column that has no values an arbitrary type.
    if (HoldsOnlyNulls(footer_, plan.shape->chunk)) {
      plan.shape = nullptr;
      return;
    }
    Refuse(column, leaf->natural.ToString(), plan.declared);
  }
  plan.leaf = *std::move(leaf);
  plan.stored = plan.leaf.stored;
  plan.steps = ConversionSteps(plan.leaf, plan.declared, schema_.settings, SiteOf(column));
  plan.verbatim = plan.steps.empty();
}

void Planner::Refuse(const Field& column, std::string_view found, const Type& declared) const {
  throw Error(ErrorCode::kColumnMismatch,
              fmt::format("{} has {} where column {} of {} has {}", path_, found, column.name,
                          schema_.table, declared.ToString()),
              "Change the column's type to match the file with ALTER TABLE ... CHANGE.");
}

}  // namespace skep::parquet
