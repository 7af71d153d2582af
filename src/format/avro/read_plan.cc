#include "format/avro/read_plan.h"

#include <algorithm>
#include <optional>
#include <span>
#include <utility>

#include <fmt/format.h>

#include "base/strings.h"
#include "format/avro/aliases.h"
#include "format/avro/avro_format.h"
#include "format/avro/defaults.h"
#include "format/avro/hive_types.h"
#include "format/avro/leaf_steps.h"
#include "format/losses.h"
#include "format/narrowing.h"
#include "layout/column_renames.h"
#include "skep/error.h"

namespace skep::avro {
namespace {

using Action = Step::Action;
using Kind = Schema::Kind;

// A value in the file.
struct Source {
  const Schema& type;
  Type named;  // Its Hive type, in which fields have the names that the table now has for them.
  std::optional<std::size_t> place;  // Among the alternatives, if the Hive type is a UNIONTYPE.
};

// The place that it is read into.
struct Target {
  Type type;
  Type used;              // As in ReadOptions::used_fields.
  const Schema* schema;   // In the table's own schema, if it has one.
  const Field* column;    // The table's, which this is part of.
  bool is_entry = false;  // A map's key and value, which are known by position.

  // The one branch of `schema` that has values, or else the one at `index`.
  const Schema* Branch(std::size_t index = 0) const {
    const auto branches = schema ? BranchesWithValues(*schema) : std::vector<const Schema*>();
    return index < branches.size() ? branches[index] : nullptr;
  }
};

// A field of a struct, or a column, that is to be read.
struct Wanted {
  std::size_t position;  // Among the declared ones.
  const std::string& name;
  Target target;
  // In the table's own schema, if it has one.
  const Schema* record;
  const RecordField* field;
};

const Schema& Primitive(Kind kind) {
  static const Schema null_type;
  static const Schema string_type{Kind::kString};
  return kind == Kind::kString ? string_type : null_type;
}

Step Parent(Action action, Step member, int column = Step::kParentsColumn) {
  Step step{action};
  step.members.emplace_back(std::move(member)).column = column;
  return step;
}

// The branch that is null, if the type is a union of that and one other. Otherwise -1.
int NullBranchOf(const Schema& type) {
  if (type.kind != Kind::kUnion || type.members.size() != 2 ||
      BranchesWithValues(type).size() != 1) {
    return -1;
  }
  return type.members[0]->kind == Kind::kNull ? 0 : 1;
}

Step SkipStep(const Schema& type) {
  const int null_branch = NullBranchOf(type);
  const Schema& value = null_branch < 0 ? type : *type.members[1 - null_branch];
  const bool is_number = value.kind == Kind::kInt || value.kind == Kind::kLong;
  const bool is_bytes = value.kind == Kind::kString || value.kind == Kind::kBytes;
  return {
      .action = is_number ? Action::kSkipNumber : (is_bytes ? Action::kSkipBytes : Action::kSkip),
      .null_branch = null_branch,
      .type = &value};
}

// The alternative of a UNIONTYPE that suits a value best.
std::size_t ChooseAlternative(const Source& source, const Target& target) {
  const std::span<const Field> alternatives = std::span(target.type.children()).subspan(1);
  const auto fitness = [&](std::size_t i) {
    const Type& type = alternatives[i].type;
    const Schema* own = target.Branch(i);
    const bool is_namesake = own != nullptr && !own->name.empty() && own->name == source.type.name;
    return std::tuple(is_namesake, type == source.named, type.kind() == source.named.kind(),
                      type.IsNumeric() && HoldsEveryValue(type, source.named),
                      HoldsEveryValue(type, source.named), i == source.place);
  };
  std::size_t best = 0;
  for (std::size_t i = 1; i < alternatives.size(); ++i) {
    best = fitness(i) > fitness(best) ? i : best;
  }
  return best;
}

class Planner {
 public:
  Planner(const ReadOptions& options, const Header& header, const std::string& path,
          ScanLosses& losses)
      : options_(options),
        schema_(options.schema),
        path_(path),
        losses_(losses),
        times_(header.metadata, path, schema_),
        zone_(schema_.settings.Zone()),
        by_position_(IsTrue(schema_.properties, kByPositionProperty)) {}

  Step Row(const Schema& stored, const Schema* table_schema) const {
    const std::vector<Field> named = NamedColumns(stored);
    const Schema* own = by_position_ ? nullptr : Target{.schema = table_schema}.Branch();
    std::vector<Wanted> wanted;
    for (const std::size_t index : options_.projection) {
      const Field& column = schema_.columns[index];
      const auto used = options_.used_fields.find(index);
      wanted.push_back(Want(index, column,
                            used == options_.used_fields.end() ? column.type : used->second, own,
                            column));
    }
    Step record = Record(*BranchesWithValues(stored)[0], named, wanted, by_position_);
    if (stored.kind != Kind::kUnion) {
      return record;
    }
    // A row that is null has NULL in every column.
    Step branches{Action::kBranch};
    for (const SchemaPtr& branch : stored.members) {
      branches.members.push_back(branch->kind == Kind::kNull ? NullRow()
                                                             : std::exchange(record, {}));
    }
    return branches;
  }

 private:
  std::vector<Field> NamedColumns(const Schema& stored) const {
    const std::string subject = SubjectOf(path_);
    if (schema_.ids && !by_position_) {
      return NamedByIds(IcebergFieldsOf(stored, subject), schema_.columns, *schema_.ids, path_);
    }
    return WithCurrentNames(ReadRenames(schema_.properties),
                            ColumnsOf(stored, Typing::kFile, subject));
  }

  Step NullRow() const {
    Step row{Action::kRecord};
    for (int column = 0; column < std::ssize(options_.projection); ++column) {
      row.members.push_back(
          {.action = Action::kNull, .column = column, .type = &Primitive(Kind::kNull)});
    }
    return row;
  }

  static Wanted Want(std::size_t position, const Field& declared, const Type& used,
                     const Schema* record, const Field& column) {
    const RecordField* field = FindRecordField(record, declared.name);
    return {position,
            declared.name,
            {declared.type, used, field != nullptr ? field->type.get() : nullptr, &column},
            record,
            field};
  }

  Step Value(const Source& source, const Target& target) const {
    const Schema& stored = source.type;
    if (stored.kind != Kind::kUnion) {
      return Accepted(Branch(source, target));
    }
    if (const int null_branch = NullBranchOf(stored); null_branch >= 0) {
      Step step = Accepted(Branch({*stored.members[1 - null_branch], source.named}, target));
      step.null_branch = null_branch;
      return step;
    }
    // As in Avro, a branch that does not fit is an error only if some value takes it.
    Step step{Action::kBranch};
    std::size_t place = 0;
    for (const SchemaPtr& branch : stored.members) {
      Source part{*branch, source.named};
      if (branch->kind != Kind::kNull && source.named.kind() == TypeKind::kUnion) {
        part.place = place++;
        part.named = source.named.children()[place].type;
      }
      step.members.push_back(part.place && target.type.kind() != TypeKind::kUnion
                                 ? MovedBranch(part, target)
                                 : Branch(part, target));
    }
    return step;
  }

  // For any type but a union. The result may be kRefuse.
  Step Branch(const Source& source, const Target& target) const {
    const Schema& stored = source.type;
    const TypeKind declared = target.type.kind();
    const bool is_empty = stored.kind == Kind::kRecord && stored.fields.empty();
    if (stored.kind == Kind::kNull || declared == TypeKind::kVoid ||
        (is_empty && declared != TypeKind::kStruct && declared != TypeKind::kUnion)) {
      return {.action = Action::kNull, .type = &stored};
    }
    if (declared == TypeKind::kUnion) {
      return Alternative(source, target);
    }
    if (stored.kind == Kind::kRecord) {
      return declared == TypeKind::kStruct ? Struct(source, target) : Refusal(source, target);
    }
    if (stored.kind == Kind::kArray || stored.kind == Kind::kMap) {
      return target.type.physical() == Physical::kList ? List(source, target)
                                                       : Refusal(source, target);
    }
    std::optional<Step> leaf = PlanLeaf(stored, target.type, times_, zone_, SiteOf(target));
    return leaf ? *std::move(leaf) : Refusal(source, target);
  }

  Step Alternative(const Source& source, const Target& target) const {
    const std::vector<Field>& members = target.type.children();
    const std::size_t tag = by_position_ && source.place && *source.place + 1 < members.size()
                                ? *source.place
                                : ChooseAlternative(source, target);
    const Target part{members[tag + 1].type, members[tag + 1].type, target.Branch(tag),
                      target.column};
    return Parent(Action::kAlternative,
                  tag == source.place ? Branch(source, part) : MovedBranch(source, part),
                  static_cast<int>(tag + 1));
  }

  // For a value that enters a union, leaves one or changes its tag. HiddenValues pairs alternatives
  // by position, and so cannot tell what such a value loses.
  Step MovedBranch(const Source& source, const Target& target) const {
    const bool is_kept = source.named.IsNested() ? source.named == target.type
                                                 : source.named == TypeKind::kVoid ||
                                                       HoldsEveryValue(target.type, source.named);
    if (is_kept || !ReadsLosslessly(schema_)) {
      return Branch(source, target);
    }
    Step refusal = Refusal(source, target);
    refusal.text += ", so rewriting it could lose values";
    return refusal;
  }

  Step Struct(const Source& source, const Target& target) const {
    const std::vector<Field>& fields = target.type.children();
    std::vector<Wanted> wanted;
    for (std::size_t i = 0; i < fields.size(); ++i) {
      // Repeated keys are found by their values, whether or not the query uses those.
      const Type& used = target.is_entry && i == 0 ? fields[i].type : UsedPart(target, i);
      wanted.push_back(Want(i, fields[i], used, target.Branch(), *target.column));
    }
    return Record(source.type, source.named.children(), wanted, by_position_ || target.is_entry);
  }

  static const Type& UsedPart(const Target& target, std::size_t index) {
    return (target.used.IsNested() ? target.used : target.type).children()[index].type;
  }

  Step List(const Source& source, const Target& target) const {
    const Schema* own = target.Branch();
    const Schema* own_item =
        own != nullptr && !own->members.empty() ? own->members[0].get() : nullptr;
    const bool is_map = target.type.kind() == TypeKind::kMap;
    const Target item{target.type.element(), UsedPart(target, 0), own_item, target.column, is_map};
    const Schema& stored_item = *source.type.members[0];
    if (source.type.kind == Kind::kArray) {
      if (is_map && stored_item.fields.size() != 2) {
        return Refusal(source, target);
      }
      return Parent(Action::kList, Value({stored_item, source.named.element()}, item), 0);
    }
    const std::vector<Field>& parts = item.type.children();
    if (item.type.kind() != TypeKind::kStruct || parts.size() != 2) {
      return Refusal(source, target);
    }
    Step entry = Parent(Action::kRecord,
                        Value({Primitive(Kind::kString), TypeKind::kString},
                              {parts[0].type, parts[0].type, nullptr, target.column}),
                        0);
    entry.members.push_back(Value({stored_item, source.named.map_value()},
                                  {parts[1].type, UsedPart(item, 1), own_item, target.column}));
    entry.members.back().column = 1;
    return Parent(Action::kList, std::move(entry), 0);
  }

  Step Record(const Schema& stored, const std::vector<Field>& named,
              const std::vector<Wanted>& wanted, bool by_position) const {
    Step record{Action::kRecord};
    for (const RecordField& field : stored.fields) {
      record.members.push_back(SkipStep(*field.type));
    }
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      const std::size_t place = by_position ? wanted[i].position : FindStored(named, wanted[i]);
      const bool is_used = wanted[i].target.used != TypeKind::kVoid;
      Step* step = nullptr;
      if (is_used && place < named.size() && record.members[place].skips()) {
        step = &(record.members[place] =
                     Value({*stored.fields[place].type, named[place].type}, wanted[i].target));
      } else {
        step = &record.members.emplace_back(Missing(wanted[i], is_used && place >= named.size()));
      }
      step->column = static_cast<int>(i);
    }
    return record;
  }

  // Past the end if the file lacks it.
  std::size_t FindStored(const std::vector<Field>& named, const Wanted& wanted) const {
    const auto find = [&](const std::string& name, std::size_t from = 0) -> std::size_t {
      return std::find_if(named.begin() + static_cast<std::ptrdiff_t>(from), named.end(),
                          [&](const Field& field) {
                            return schema_.ids ? field.name == name
                                               : EqualsIgnoreCase(field.name, name);
                          }) -
             named.begin();
    };
    std::size_t place = find(wanted.name);
    if (place < named.size()) {
      if (const std::size_t twin = find(wanted.name, place + 1); twin < named.size()) {
        SiteOf(wanted.target).Note(TwinNames(named[place].name, named[twin].name));
      }
    } else if (wanted.field != nullptr) {
      place = FindAlias(named, *wanted.record, *wanted.field);
    }
    return place;
  }

  Step Missing(const Wanted& wanted, bool is_used) const {
    const RecordField* field = is_used ? wanted.field : nullptr;
    if (std::optional<std::string> bytes = field ? EncodedDefault(*field) : std::nullopt) {
      const Schema holder{.kind = Kind::kRecord, .fields = {*field}};
      const Type named = ColumnsOf(holder, Typing::kFile, kTableSubject)[0].type;
      Step step = Parent(Action::kDefault, Value({*field->type, named}, wanted.target));
      step.text = *std::move(bytes);
      return step;
    }
    if (field != nullptr && !AllowsNull(*field->type)) {
      throw Error(
          ErrorCode::kColumnMismatch,
          fmt::format("{} lacks the field {}, for which the Avro schema of {} has no default",
                      path_, field->name, schema_.table),
          "Give the field a \"default\", or a type that is a union with \"null\".");
    }
    return {.action = Action::kNull, .type = &Primitive(Kind::kNull)};
  }

  static bool AllowsNull(const Schema& type) {
    return BranchesWithValues(type).size() < (type.kind == Kind::kUnion ? type.members.size() : 1);
  }

  Step Refusal(const Source& source, const Target& target) const {
    return {.action = Action::kRefuse,
            .text = fmt::format("{} has {} where column {} of {} has {}", path_,
                                source.named.ToString(), target.column->name, schema_.table,
                                target.type.ToString())};
  }

  static Step Accepted(Step step) {
    if (step.action == Action::kRefuse) {
      ThrowMismatch(step.text);
    }
    return step;
  }

  LossSite SiteOf(const Target& target) const { return {&losses_, target.column, &path_}; }

  const ReadOptions& options_;
  const FileSchema& schema_;
  const std::string& path_;
  ScanLosses& losses_;
  const TimeRules times_;
  const TimeZone zone_;
  const bool by_position_;
};

}  // namespace

Step PlanRow(const ReadOptions& options, const Schema* table_schema, const Header& header,
             const std::string& path, ScanLosses& losses) {
  return Planner(options, header, path, losses).Row(*header.schema, table_schema);
}

void ThrowMismatch(const std::string& message) {
  throw Error(ErrorCode::kColumnMismatch, message,
              "Change the column's type to match the file, with ALTER TABLE ... CHANGE or in the "
              "table's Avro schema.");
}

}  // namespace skep::avro
