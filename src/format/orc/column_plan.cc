#include "format/orc/column_plan.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "base/strings.h"
#include "format/orc/orc_files.h"
#include "format/orc/types.h"
#include "functions/cast.h"
#include "layout/column_renames.h"
#include "skep/error.h"

namespace skep::orc_format {
namespace {

// An exact match comes before one in another case. Returns the number of fields if there is none.
std::size_t FindByName(const std::vector<Field>& fields, const std::string& name) {
  const auto exact = std::ranges::find(fields, name, &Field::name);
  return exact != fields.end() ? exact - fields.begin()
                               : FindField(fields, name).value_or(fields.size());
}

// The library's batch for a struct has only the fields that are read, in the file's order.
// Returns how many those are.
std::size_t AssignSlots(const std::vector<ColumnPlan*>& siblings) {
  std::vector<std::uint64_t> ids;
  for (const ColumnPlan* plan : siblings) {
    if (plan->source != nullptr) {
      ids.push_back(plan->source->getColumnId());
    }
  }
  std::ranges::sort(ids);
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  for (ColumnPlan* plan : siblings) {
    if (plan->source != nullptr) {
      plan->slot = std::ranges::lower_bound(ids, plan->source->getColumnId()) - ids.begin();
    }
  }
  return ids.size();
}

bool CanRead(const Type& stored, const Type& declared) {
  if (!stored.IsNested() && !declared.IsNested()) {
    return stored == declared || CanCast(stored, declared);
  }
  return stored.kind() == declared.kind() &&
         (stored.kind() != TypeKind::kUnion ||
          stored.children().size() <= declared.children().size());
}

// The types that ORC gives a list, map or union as subtypes.
std::vector<Type> Members(const Type& type) {
  std::vector<Type> members =
      FieldTypes((type.kind() == TypeKind::kMap ? type.element() : type).children());
  if (type.kind() == TypeKind::kUnion) {
    members.erase(members.begin());  // The tag.
  }
  return members;
}

// The library cuts off the digits beyond the scale, so one more is kept to round by.
int DecodingScale(const Type& declared) {
  if (declared.kind() != TypeKind::kDecimal) {
    return orc::DEFAULT_DECIMAL_SCALE;
  }
  return declared.scale() + (declared.precision() < Type::kMaxPrecision ? 1 : 0);
}

}  // namespace

void RefuseEventFile(const std::vector<Field>& stored, const std::vector<Field>& declared,
                     const std::string& path) {
  if (AreEventColumns(stored) && !AreEventColumns(declared)) {
    throw Error(ErrorCode::kInvalid,
                path + " holds the events of a transactional table, not plain rows",
                "Read it through a transactional table whose LOCATION holds its base or delta "
                "directory.");
  }
}

FilePlan::FilePlan(const orc::Type& root, const std::vector<Field>& stored,
                   const ReadOptions& options, const ReadChoices& choices, const std::string& path)
    : path_(path),
      positional_levels_(choices.positional_levels),
      has_ids_(options.schema.ids != nullptr),
      data_columns_(options.schema.columns.size()) {
  std::vector<Field> declared = options.schema.columns;
  const ColumnRenames renames = ReadRenames(options.schema.properties);
  if (!options.acid_events && root.getKind() != orc::STRUCT) {
    for (const Field& field : declared) {
      columns_.push_back({.type = field.type});
    }
    columns_.at(0).source = &root;
    columns_[0].stored = stored[0].type;
  } else if (!options.acid_events) {
    RefuseEventFile(stored, declared, path);
    columns_ = MatchFields(declared, root, WithCurrentNames(renames, stored), 0);
  } else if (AreEventColumns(stored)) {
    row_ = root.getSubtype(kEventColumns);
    columns_ =
        MatchFields(declared, *row_, WithCurrentNames(renames, stored.back().type.children()), 0);
    const std::vector<Field> events = EventFields();
    std::ranges::move(MatchFields(events, root, stored, 0), std::back_inserter(columns_));
    declared.insert(declared.end(), events.begin(), events.end());
  } else {
    throw Error(ErrorCode::kCorruptFile,
                path + " lacks the event columns of a transactional table's file");
  }

  std::vector<ColumnPlan*> in_root;
  std::vector<ColumnPlan*> in_row;
  for (const std::size_t index : std::set(options.projection.begin(), options.projection.end())) {
    const auto used = options.used_fields.find(index);
    PlanMembers(columns_.at(index),
                used != options.used_fields.end() ? used->second : declared[index].type,
                declared[index].name, 1);
    (IsInsideRow(index) ? in_row : in_root).push_back(&columns_[index]);
  }
  row_slot_ = AssignSlots(in_root);
  AssignSlots(in_row);
  for (ColumnPlan& plan : columns_) {
    SetDecimalScale(plan);
  }
}

std::vector<ColumnPlan> FilePlan::MatchFields(const std::vector<Field>& declared,
                                              const orc::Type& source,
                                              const std::vector<Field>& stored, int level) const {
  bool has_names = has_ids_;  // Going by the file's own, since `stored` follows renames.
  for (std::size_t i = 0; i < source.getSubtypeCount(); ++i) {
    has_names = has_names || !IsOrcPlaceholderName(source.getFieldName(i));
  }
  const bool by_position = level < positional_levels_ || !has_names;
  std::vector<ColumnPlan> plans;
  for (const Field& field : declared) {
    const std::size_t index = by_position ? plans.size() : FindByName(stored, field.name);
    ColumnPlan& plan = plans.emplace_back(ColumnPlan{.type = field.type});
    if (index < stored.size()) {
      plan.source = source.getSubtype(index);
      plan.stored = stored[index].type;
      const auto twin = std::ranges::find_if(stored, [&](const Field& other) {
        return &other != &stored[index] && EqualsIgnoreCase(other.name, field.name);
      });
      if (!by_position && twin != stored.end()) {
        plan.twins = {stored[index].name, twin->name};
      }
    }
  }
  return plans;
}

void FilePlan::PlanMembers(ColumnPlan& plan, const Type& used, const std::string& name, int level) {
  if (plan.source == nullptr) {
    return;
  }
  if (!CanRead(plan.stored, plan.type)) {
    throw Error(ErrorCode::kInvalid,
                fmt::format("column {} is declared as {}, but {} holds it as {}", name,
                            plan.type.ToString(), path_, plan.stored.ToString()),
                "Change the column's type to one that the file's converts to.");
  }
  if (IsUnsizedDecimal(*plan.source)) {
    unsized_decimal_scale_ = std::max(unsized_decimal_scale_.value_or(0), DecodingScale(plan.type));
  }
  if (plan.type.kind() == TypeKind::kStruct) {
    plan.children = MatchFields(plan.type.children(), *plan.source, plan.stored.children(), level);
  } else {
    const std::vector<Type> stored = Members(plan.stored);
    for (const Type& member : Members(plan.type)) {
      const std::size_t index = plan.children.size();
      ColumnPlan& child = plan.children.emplace_back(ColumnPlan{.type = member});
      if (index < stored.size()) {
        child.source = plan.source->getSubtype(index);
        child.stored = stored[index];
      }
    }
  }
  std::vector<ColumnPlan*> members;
  const std::vector<Type> used_members = Members(used);
  for (ColumnPlan& child : plan.children) {
    const Type& used_member = used_members[members.size()];
    if (used_member == TypeKind::kVoid && child.type != TypeKind::kVoid) {
      child.source = nullptr;
    }
    PlanMembers(child, used_member, name, level + 1);
    members.push_back(&child);
  }
  // Including a member includes what holds it.
  if (AssignSlots(members) == 0) {
    included_.push_back(plan.source->getColumnId());
  }
}

void FilePlan::SetDecimalScale(ColumnPlan& plan) const {
  if (unsized_decimal_scale_ && plan.source != nullptr && IsUnsizedDecimal(*plan.source)) {
    plan.stored = Type::Decimal(Type::kMaxPrecision, *unsized_decimal_scale_);
  }
  for (ColumnPlan& child : plan.children) {
    SetDecimalScale(child);
  }
}

}  // namespace skep::orc_format
