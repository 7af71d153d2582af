#include "format/avro/row_encoder.h"

#include <utility>

#include <fmt/format.h>

#include "base/strings.h"
#include "format/avro/binary.h"
#include "format/avro/hive_types.h"
#include "skep/error.h"
#include "types/datetime.h"
#include "types/utf8.h"

namespace skep::avro {
namespace {

using Kind = Schema::Kind;

int BranchNumber(const Schema& type, const auto& matches) {
  const auto found = std::ranges::find_if(type.members, matches);
  return type.kind == Kind::kUnion && found != type.members.end()
             ? static_cast<int>(found - type.members.begin())
             : -1;
}

bool TakesNoBytes(const Schema& type) {
  return type.kind == Kind::kNull || (type.kind == Kind::kRecord && type.fields.empty());
}

}  // namespace

RowEncoder::RowEncoder(SchemaPtr row, const FileSchema& schema)
    : row_(std::move(row)), table_(schema.table), misfits_(schema.columns.size()) {
  const Schema& record = *BranchesWithValues(*row_)[0];
  for (const Field& column : schema.columns) {
    const std::size_t index = columns_.size();
    columns_.push_back(FormOf(*record.fields[index].type, column.type, index, column.name));
  }
}

RowEncoder::Form RowEncoder::FormOf(const Schema& type, const Type& declared, std::size_t column,
                                    const std::string& name) {
  const auto number_of = [&](const Schema* branch) {
    return BranchNumber(type, [&](const SchemaPtr& member) { return member.get() == branch; });
  };
  const std::vector<const Schema*> branches = BranchesWithValues(type);
  const std::vector<Field>& parts = declared.children();
  Form form{.type = &type,
            .null_branch = BranchNumber(
                type, [](const SchemaPtr& member) { return member->kind == Kind::kNull; }),
            .column = column,
            .name = name};
  if (declared.kind() == TypeKind::kUnion) {
    for (const Schema* branch : branches) {
      form.members.push_back(FormOf(*branch, parts[form.members.size() + 1].type, column, name));
      form.members.back().branch = number_of(branch);
    }
    return form;
  }
  if (branches.empty()) {
    return form;
  }
  const Schema& value = *branches[0];
  form.type = &value;
  form.branch = number_of(&value);
  form.nanos_per_unit = declared.IsInteger() ? 0 : NanosPerUnit(value);
  for (const std::string& symbol : value.symbols) {
    form.symbols.emplace(symbol, &symbol - value.symbols.data());
  }
  for (const RecordField& field : value.fields) {
    const Field& part = parts[form.members.size()];
    form.members.push_back(FormOf(*field.type, part.type, column, name + "." + part.name));
  }
  if (value.kind == Kind::kArray) {
    form.members.push_back(FormOf(*value.members[0], declared.element(), column, name));
  } else if (value.kind == Kind::kMap) {
    form.members.push_back(FormOf(*value.members[0], declared.map_value(), column, name));
  }
  return form;
}

void RowEncoder::Append(std::string& out, const Batch& batch, std::size_t row) const {
  if (row_->kind == Kind::kUnion) {
    AppendLong(out, BranchNumber(*row_, [](const SchemaPtr& member) {
                 return member->kind != Kind::kNull;
               }));
  }
  for (const Form& form : columns_) {
    AppendValue(out, form, batch.columns[form.column], row);
  }
}

void RowEncoder::AppendValue(std::string& out, const Form& form, const ColumnView& values,
                             std::size_t row) const {
  if (values.IsNull(row)) {
    return AppendNull(out, form);
  }
  if (form.branch >= 0) {
    AppendLong(out, form.branch);
  }
  switch (form.type->kind) {
    case Kind::kBoolean:
      return out.push_back(values.Get<bool>(row) ? 1 : 0);
    case Kind::kInt:
      return AppendLong(out, static_cast<std::int64_t>(values.GetInteger(row)));
    case Kind::kLong:
      return form.nanos_per_unit > 0 ? AppendTime(out, form, values.Get<Int128>(row))
                                     : AppendLong(out, values.Get<std::int64_t>(row));
    case Kind::kFloat:
      return AppendReal(out, values.Get<float>(row));
    case Kind::kDouble:
      return AppendReal(out, values.Get<double>(row));
    case Kind::kBytes:
      return values.type.kind() == TypeKind::kDecimal
                 ? AppendBytes(out, DecimalBytes(values.GetInteger(row)))
                 : AppendBytes(out, values.Get<std::string_view>(row));
    case Kind::kString:
    case Kind::kEnum:
      return AppendText(out, form, values.Get<std::string_view>(row));
    case Kind::kFixed:
      return AppendFixed(out, form, values, row);
    case Kind::kArray:
    case Kind::kMap:
      return AppendList(out, form, values, row);
    case Kind::kUnion:
      return AppendAlternative(out, form, values, row);
    case Kind::kNull:
    case Kind::kRecord:
      if (form.members.empty()) {
        Refuse(form, "any value but NULL");
      }
      for (std::size_t i = 0; i < form.members.size(); ++i) {
        AppendValue(out, form.members[i], values.children[i], row);
      }
  }
}

void RowEncoder::AppendAlternative(std::string& out, const Form& form, const ColumnView& values,
                                   std::size_t row) const {
  if (form.members.empty()) {
    Refuse(form, "any value but NULL");
  }
  const ColumnView& tags = values.children[0];
  const std::size_t tag = tags.IsNull(row) ? SIZE_MAX : tags.Get<std::uint8_t>(row);
  if (tag < form.members.size() && !values.children[tag + 1].IsNull(row)) {
    return AppendValue(out, form.members[tag], values.children[tag + 1], row);
  }
  misfits_[form.column] |= kNullAlternative;
  AppendNull(out, form);
}

void RowEncoder::AppendNull(std::string& out, const Form& form) const {
  if (form.null_branch >= 0) {
    AppendLong(out, form.null_branch);
  } else if (form.branch >= 0 || !TakesNoBytes(*form.type)) {
    Refuse(form, "NULL");
  }
}

void RowEncoder::AppendTime(std::string& out, const Form& form, Int128 nanos) const {
  const auto [seconds, fraction] = SplitNanos(nanos);
  if (fraction % form.nanos_per_unit != 0) {
    misfits_[form.column] |= kFineTime;
  }
  AppendLong(out,
             seconds * (kNanosPerSecond / form.nanos_per_unit) + fraction / form.nanos_per_unit);
}

void RowEncoder::AppendText(std::string& out, const Form& form, std::string_view text) const {
  if (form.type->kind == Kind::kEnum) {
    const auto symbol = form.symbols.find(text);
    if (symbol == form.symbols.end()) {
      constexpr std::size_t kMostShown = 40;
      Refuse(form, fmt::format("{}, which is no symbol of the enum {}",
                               QuoteString(FirstCharacters(text, kMostShown)), form.type->name));
    }
    return AppendLong(out, symbol->second);
  }
  if (IsValidUtf8(text)) {
    return AppendBytes(out, text);
  }
  misfits_[form.column] |= kInvalidText;
  AppendBytes(out, AsValidUtf8(std::string(text)));
}

void RowEncoder::AppendFixed(std::string& out, const Form& form, const ColumnView& values,
                             std::size_t row) const {
  const auto size = static_cast<std::size_t>(form.type->size);
  const bool is_decimal = values.type.kind() == TypeKind::kDecimal;
  const std::size_t needed = is_decimal ? DecimalBytes(values.GetInteger(row)).size()
                                        : values.Get<std::string_view>(row).size();
  if (is_decimal ? needed > size : needed != size) {
    Refuse(form, fmt::format("a value of {}, where its fixed type has {}",
                             Counted(static_cast<std::int64_t>(needed), "byte"), size));
  }
  if (is_decimal) {
    out += DecimalBytes(values.GetInteger(row), size);
  } else {
    out += values.Get<std::string_view>(row);
  }
}

void RowEncoder::AppendList(std::string& out, const Form& form, const ColumnView& values,
                            std::size_t row) const {
  const auto list = values.Get<ListEntry>(row);
  const ColumnView& items = values.children[0];
  if (list.length > 0) {
    AppendLong(out, static_cast<std::int64_t>(list.length));
  }
  for (std::size_t at = list.offset; at < list.offset + list.length; ++at) {
    if (form.type->kind == Kind::kArray) {
      AppendValue(out, form.members[0], items, at);
      continue;
    }
    if (items.children[0].IsNull(at)) {
      Refuse(form, "a map with a NULL key");
    }
    AppendText(out, form, items.children[0].Get<std::string_view>(at));
    AppendValue(out, form.members[0], items.children[1], at);
  }
  AppendLong(out, 0);
}

void RowEncoder::Refuse(const Form& form, std::string_view value) const {
  throw Error(ErrorCode::kInvalid,
              fmt::format("the Avro schema of {} does not let column {} hold {}", table_, form.name,
                          value));
}

void RowEncoder::Report(Warnings& warnings) const {
  for (const Form& form : columns_) {
    const auto report = [&](Misfit misfit, std::string_view values, std::string_view result) {
      if ((misfits_[form.column] & misfit) != 0) {
        warnings.Add(fmt::format("column {} of {} has {}, which will read back from Avro {}.",
                                 form.name, table_, values, result));
      }
    };
    report(kFineTime, "timestamps finer than a millisecond", "cut short");
    report(kInvalidText, "text that is not UTF-8", "with U+FFFD for the bytes at fault");
    report(kNullAlternative, "unions whose alternative is NULL", "as NULL, without a tag");
  }
}

}  // namespace skep::avro
