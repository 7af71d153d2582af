#include "table/convert/file_fate.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/strings.h"
#include "format/orc/orc_files.h"
#include "table/acid/acid_splits.h"
#include "table/file_formats.h"

namespace skep {
namespace {

using Reason = std::optional<std::string>;

// As Iceberg's readers widen them.
bool IsReadAs(const Type& stored, const Type& declared) {
  return stored == declared || (stored.IsText() && declared.IsText()) ||
         (stored.IsInteger() && declared.IsInteger() && stored.kind() < declared.kind()) ||
         (stored == TypeKind::kFloat && declared == TypeKind::kDouble) ||
         (stored.kind() == TypeKind::kDecimal && declared.kind() == TypeKind::kDecimal &&
          stored.scale() == declared.scale() && stored.precision() < declared.precision());
}

bool HasPlaceholders(const std::vector<Field>& fields) {
  return std::ranges::all_of(fields, IsOrcPlaceholderName, &Field::name);
}

// A field that the table lacks would stop pyiceberg, or come back if its name were used again.
// With `in_order`, the file's fields must be the first of the declared ones.
Reason Misfit(const Type& stored, const Type& declared, const std::string& column, bool in_order) {
  if (declared.kind() == TypeKind::kChar || stored.kind() == TypeKind::kChar) {
    return fmt::format("column {} is a CHAR, whose padding would become a part of its values",
                       column);
  }
  if (stored.IsNested() ? stored.kind() != declared.kind() : !IsReadAs(stored, declared)) {
    return fmt::format("they hold column {} as another type", column);
  }
  const std::vector<Field>& fields = stored.children();
  const bool by_position =
      stored.kind() != TypeKind::kStruct || (column.empty() && HasPlaceholders(fields));
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const std::size_t match =
        by_position ? i : FindField(declared.children(), fields[i].name).value_or(SIZE_MAX);
    if (FindField(fields, fields[i].name) != i || match >= declared.children().size() ||
        (in_order && match != i)) {
      return "their columns are not the table's";
    }
    const Field& field = declared.children()[match];
    if (Reason reason =
            Misfit(fields[i].type, field.type, column.empty() ? field.name : column, in_order)) {
      return reason;
    }
  }
  return std::nullopt;
}

Reason WhyNotUnwrapped(InputFile& file, const FileSplit& split) {
  if (file.size() != split.file_size) {
    return "they were still being streamed to";
  }
  return CanUnwrap(InspectOrcFile(file)) ? std::nullopt : Reason("they are compressed with LZO");
}

bool HasIds(const FieldId& ids) {
  return ids.id != kNoFieldId || std::ranges::any_of(ids.members, HasIds);
}

void AddName(MappedName& mapped, const std::string& name) {
  if (std::ranges::count(mapped.names, name) == 0) {
    mapped.names.push_back(name);
  }
}

void AddSpellingsBelow(std::vector<MappedName>& mapping, const Type& stored) {
  const std::vector<Field>& fields =
      (stored.kind() == TypeKind::kMap ? stored.element() : stored).children();
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const auto same = [&](const MappedName& one) {
      return EqualsIgnoreCase(one.names[0], fields[i].name);
    };
    const bool is_struct = stored.kind() == TypeKind::kStruct;
    const auto mapped =
        is_struct && !HasPlaceholders(fields)
            ? std::ranges::find_if(mapping, same)
            : mapping.begin() + static_cast<std::ptrdiff_t>(std::min(i, mapping.size()));
    if (mapped != mapping.end()) {
      if (is_struct) {
        AddName(*mapped, fields[i].name);
      }
      AddSpellingsBelow(mapped->members, fields[i].type);
    }
  }
}

}  // namespace

FileFate JudgeFile(TableContext& context, const Table& table, const FileSplit& split) {
  const Storage& storage = *split.partition->storage;
  const FormatDriver& driver = DriverFor(table, storage);
  if (!TraitsOf(storage).describes_itself) {
    return {"Iceberg has no " + FormatName(storage) + " files"};
  }
  const std::unique_ptr<InputFile> file = context.fs.Open(split.path);
  FileFate fate{.has_events = split.filter && SourceOf(split).has_events};
  fate.must_rewrite =
      fate.has_events ? WhyNotUnwrapped(*file, split) : driver.WhyNotForIceberg(*file);
  const Type row = Type::Struct(table.storage.columns);
  fate.calendar_is_unknown =
      FileFormatOf(storage) == FileFormat::kOrc &&
      (row.Holds(TypeKind::kDate) || row.Holds(TypeKind::kTimestamp) ||
       row.Holds(TypeKind::kTimestampLocalTz)) &&
      !KnowsOrcCalendar(*file, SchemaForReading(table, storage, context.settings));
  if (FileFormatOf(storage) == FileFormat::kAvro && table.IsPartitioned()) {
    fate.must_rewrite = "they lack the partition columns, which Trino would read as NULL";
  }
  if (!fate.must_rewrite && !fate.has_events && HasIds(driver.StoredIds(*file).row)) {
    fate.must_rewrite = "they have the field ids of some other table";
  }
  if (!fate.must_rewrite) {
    fate.columns = driver.StoredColumns(*file, context.settings);
    const bool has_ambiguous_names =
        HasPlaceholders(fate.columns) &&
        std::ranges::any_of(table.storage.columns, IsOrcPlaceholderName, &Field::name);
    fate.must_rewrite = has_ambiguous_names && !fate.has_events
                            ? "their columns have no names"
                            : Misfit(Type::Struct(fate.columns), row, "", fate.has_events);
  }
  return fate;
}

StoredFields FieldsInSchema(const std::vector<Field>& stored, const iceberg::Schema& schema) {
  return {{schema.columns.begin(), schema.columns.begin() + std::ssize(stored)}, schema.row};
}

std::vector<MappedName> MappingForFiles(const Table& table, const iceberg::Schema& schema) {
  std::vector<MappedName> mapping = iceberg::MappingOf(schema);
  mapping.resize(table.storage.columns.size());
  return mapping;
}

void AddSpellings(std::vector<MappedName>& mapping, const std::vector<Field>& stored) {
  AddSpellingsBelow(mapping, Type::Struct(stored));
}

void AddSpellings(std::vector<MappedName>& mapping, const std::vector<MappedName>& more) {
  for (std::size_t i = 0; i < std::min(mapping.size(), more.size()); ++i) {
    for (const std::string& name : more[i].names) {
      AddName(mapping[i], name);
    }
    AddSpellings(mapping[i].members, more[i].members);
  }
}

}  // namespace skep
