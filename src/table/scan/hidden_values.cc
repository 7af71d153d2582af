#include "table/scan/hidden_values.h"

#include <fmt/format.h>

#include "base/strings.h"
#include "format/avro/aliases.h"
#include "format/losses.h"
#include "format/narrowing.h"
#include "format/vectors.h"
#include "functions/cast.h"
#include "table/file_formats.h"
#include "types/value_text.h"

namespace skep {
namespace {

// Tests values of one primitive type, a batch at a time, for surviving a change to another.
class ConversionTest {
 public:
  ConversionTest(const Type& stored, const Type& declared, const TimeZone& zone)
      : pending_(stored, kBatchRows),
        convert_(BindCast(stored, declared, zone)),
        round_trip_(stored, declared, zone),
        zone_(zone) {}

  // Both return the text of a value that does not survive.
  std::optional<std::string> Add(const ColumnView& column, std::size_t row) {
    pending_.SetFrom(rows_++, column, row);
    return rows_ == kBatchRows ? Flush() : std::nullopt;
  }

  std::optional<std::string> Flush() {
    const ColumnView stored = pending_.View();
    ColumnBuffer converted(convert_.result, kBatchRows);
    convert_.kernel({&stored, 1}, rows_, converted);
    const std::vector<std::size_t> lost = round_trip_.LostRows(stored, converted.View(), rows_);
    if (!lost.empty()) {
      std::string text;
      AppendDisplayText(text, stored, lost[0], zone_);
      return text;
    }
    pending_.Clear();
    rows_ = 0;
    return std::nullopt;
  }

 private:
  ColumnBuffer pending_;
  std::size_t rows_ = 0;
  BoundFunction convert_;
  RoundTrip round_trip_;
  TimeZone zone_;
};

// What has to be tested of the values at one place in a file's columns.
struct Doubt {
  std::size_t index = 0;  // Among its parent's child columns.
  std::string name;
  std::optional<Type> declared;          // Absent if the table has no place for the values.
  std::unique_ptr<ConversionTest> test;  // With neither this nor members, they must all be NULL.
  std::vector<Doubt> members;
};

std::string DescribeHidden(const Doubt& doubt, const std::optional<std::string>& value) {
  constexpr std::size_t kMostShown = 40;
  if (!doubt.declared) {
    return fmt::format("values of {}, which the table lacks", doubt.name);
  }
  return fmt::format("{} in {}, which {} cannot hold",
                     value && value->size() <= kMostShown ? QuoteString(*value) : "a value",
                     doubt.name, ToUpper(doubt.declared->ToString()));
}

std::optional<std::string> TestValue(Doubt& doubt, const ColumnView& column, std::size_t row) {
  if (column.IsNull(row)) {
    return std::nullopt;
  }
  if (doubt.test) {
    const std::optional<std::string> value = doubt.test->Add(column, row);
    return value ? std::optional(DescribeHidden(doubt, value)) : std::nullopt;
  }
  if (doubt.members.empty()) {
    return DescribeHidden(doubt, std::nullopt);
  }
  const ListEntry rows =
      column.type.physical() == Physical::kList ? column.Get<ListEntry>(row) : ListEntry{row, 1};
  for (Doubt& member : doubt.members) {
    for (std::size_t at = rows.offset; at < rows.offset + rows.length; ++at) {
      if (auto found = TestValue(member, column.children[member.index], at)) {
        return found;
      }
    }
  }
  return std::nullopt;
}

std::optional<std::string> FinishTests(std::vector<Doubt>& doubts) {
  for (Doubt& doubt : doubts) {
    if (const std::optional<std::string> value = doubt.test ? doubt.test->Flush() : std::nullopt) {
      return DescribeHidden(doubt, value);
    }
    if (auto found = FinishTests(doubt.members)) {
      return found;
    }
  }
  return std::nullopt;
}

}  // namespace

// Pairs a file's fields with the table's as the format's reader does, and keeps those in doubt.
class HiddenValues::Judge {
 public:
  Judge(FileFormat format, const FileSchema& schema)
      : format_(DriverFor(format)),
        traits_(TraitsOf(format)),
        positional_levels_(format_.PositionalLevels(schema)),
        zone_(schema.settings.Zone()) {}

  // `named` is `stored`, with the names that its fields have now. `parent` names it in messages.
  std::vector<Doubt> OfMembers(const Type& stored, const Type& named, const Type& declared,
                               const std::string& parent, int level, bool is_entry = false) const {
    const std::vector<Field>& members = stored.children();
    const bool is_struct = stored.kind() == TypeKind::kStruct && !is_entry;
    const bool by_name =
        is_struct && level >= positional_levels_ && !format_.HasPlaceholderNames(members);
    std::set<std::size_t> taken;
    std::vector<Doubt> doubts;
    for (std::size_t i = 0; i < members.size(); ++i) {
      const Field& field = named.children()[i];
      const std::size_t missing = declared.children().size();
      const std::size_t match =
          by_name ? FindField(declared.children(), field.name).value_or(missing) : i;
      const bool is_read = match < missing && taken.insert(match).second;
      const std::string& name = is_read ? declared.children()[match].name : members[i].name;
      Doubt doubt{.index = i, .name = parent};
      if (is_struct) {
        doubt.name += (parent.empty() ? "" : ".") + name;
      }
      if (is_read) {
        doubt.declared = declared.children()[match].type;
      }
      // ORC has no level for a map's entries.
      const bool is_map = declared.kind() == TypeKind::kMap;
      if (!is_read ||
          Examine(doubt, members[i].type, field.type, level + (is_map ? 0 : 1), is_map)) {
        doubts.push_back(std::move(doubt));
      }
    }
    return doubts;
  }

 private:
  // Completes the doubt, or returns false if there is none. Types that do not convert at all are
  // for the reader to refuse.
  bool Examine(Doubt& doubt, const Type& stored, const Type& named, int level,
               bool is_entry) const {
    const Type& declared = *doubt.declared;
    if (stored.IsNested() || declared.IsNested()) {
      if (stored.physical() == declared.physical()) {
        doubt.members = OfMembers(stored, named, declared, doubt.name, level, is_entry);
      }
      return !doubt.members.empty();
    }

    const bool is_count =
        traits_.reads_times_as_counts && IsPointInTime(stored) && declared == TypeKind::kBigInt;
    if (is_count || HoldsEveryValue(declared, stored) || !CanCast(stored, declared)) {
      return false;
    }
    if (RoundTrip::Exists(stored, declared)) {
      doubt.test = std::make_unique<ConversionTest>(stored, declared, zone_);
    }
    return true;
  }

  const FormatDriver& format_;
  FormatTraits traits_;
  int positional_levels_;
  TimeZone zone_;
};

HiddenValues::HiddenValues(TableContext& context, FileFormat format, FileSchema schema,
                           duckdb::ClientContext* duckdb, std::set<std::string> exempt)
    : context_(context),
      format_(format),
      schema_(std::move(schema)),
      renames_(ReadRenames(schema_.properties)),
      duckdb_(duckdb),
      exempt_(std::move(exempt)) {}

std::optional<std::string> HiddenValues::Find(const FileSplit& split, InputFile* file) {
  const FormatDriver& driver = DriverFor(format_);
  const std::vector<Field> stored =
      file != nullptr ? driver.StoredColumns(*CutTo(*file, split.file_size), context_.settings)
                      : StoredColumns(context_, driver, split);
  std::vector<Field> named = WithCurrentNames(renames_, stored);
  if (format_ == FileFormat::kAvro) {
    named = avro::WithoutAliases(schema_, std::move(named));
  }
  std::vector<Doubt> doubts = Judge(format_, schema_)
                                  .OfMembers(Type::Struct(stored), Type::Struct(std::move(named)),
                                             Type::Struct(schema_.columns), "", 0);
  std::erase_if(doubts, [&](const Doubt& doubt) {
    return doubt.declared
               ? exempt_.contains(doubt.name)
               : schema_.properties.contains(PartitionColumnProperty(ToLower(doubt.name)));
  });
  if (doubts.empty()) {
    return std::nullopt;
  }
  std::vector<std::size_t> projection;
  std::vector<Type> types;
  for (const Doubt& doubt : doubts) {
    projection.push_back(doubt.index);
    types.push_back(stored[doubt.index].type);
  }
  const std::unique_ptr<FileReader> reader = OpenAsStored(split, stored, projection);
  std::optional<std::string> found;
  duckdb::DataChunk chunk;
  for (InitializeChunk(chunk, types); !found && reader->Next(chunk); chunk.Reset()) {
    context_.cancellation.ThrowIfRequested();
    const Batch batch = ViewChunk(chunk, types);
    for (std::size_t i = 0; i < doubts.size(); ++i) {
      for (std::size_t row = 0; row < batch.rows && !found; ++row) {
        found = TestValue(doubts[i], batch.columns[i], row);
      }
    }
  }
  found = found ? found : FinishTests(doubts);
  return found ? std::optional(split.path + " has " + *found) : std::nullopt;
}

void HiddenValues::Refuse(const FileSplit& split, InputFile* file) {
  if (const std::optional<std::string> found = Find(split, file)) {
    throw HiddenValuesError(schema_, *found,
                            schema_.properties.contains(kNewTableProperty)
                                ? "No type holds the values of all the files. Import them apart."
                                : "Give the table a column that can hold them, with ALTER TABLE.");
  }
}

std::unique_ptr<FileReader> HiddenValues::OpenAsStored(const FileSplit& split,
                                                       const std::vector<Field>& stored,
                                                       const std::vector<std::size_t>& projection) {
  std::unique_lock lock(mutex_);
  std::unique_ptr<SplitScan>& scan = scans_[Type::Struct(stored).ToString()];
  if (!scan) {
    ReadOptions options{.schema = schema_, .projection = projection, .duckdb = duckdb_};
    options.schema.columns = stored;
    for (const auto& [key, value] : PositionalReading()) {
      options.schema.properties[key] = value;
    }
    scan = std::make_unique<SplitScan>(context_, files_, DriverFor(format_), std::move(options),
                                       /*with_ids=*/false);
  }
  lock.unlock();
  return scan->Open(split, files_.OpenSplit(split));
}

}  // namespace skep
