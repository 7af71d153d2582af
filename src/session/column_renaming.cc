#include "session/column_renaming.h"

#include <algorithm>
#include <mutex>

#include <fmt/format.h>

#include "base/resources.h"
#include "base/strings.h"
#include "fs/paths.h"
#include "fs/trees.h"
#include "functions/cast.h"
#include "layout/storage_formats.h"
#include "layout/text_serde.h"
#include "table/partitions.h"
#include "table/stored_columns.h"

namespace skep {
namespace {

void AddRenamesWithin(const Type& before, const Type& after, const FieldPath& path,
                      ColumnRenames& renames);

void AddRenamedFields(const std::vector<Field>& before, const std::vector<Field>& after,
                      const FieldPath& parent, ColumnRenames& renames) {
  bool none_moved = true;
  for (std::size_t i = 0; i < after.size(); ++i) {
    none_moved = none_moved && FindField(before, after[i].name).value_or(i) == i;
  }
  for (std::size_t i = 0; i < after.size(); ++i) {
    const std::string name = ToLower(after[i].name);
    std::optional<std::size_t> old = FindField(before, name);
    if (!old && none_moved && i < before.size() &&
        IsCompatibleChange(before[i].type, after[i].type)) {
      renames.push_back({parent, ToLower(before[i].name), name});
      old = i;
    }
    if (old) {
      FieldPath path = parent;
      path.push_back(name);
      AddRenamesWithin(before[*old].type, after[i].type, path, renames);
    }
  }
}

void AddRenamesWithin(const Type& before, const Type& after, const FieldPath& path,
                      ColumnRenames& renames) {
  if (before.kind() != after.kind() || before == after) {
    return;
  }
  if (before.kind() == TypeKind::kStruct) {
    return AddRenamedFields(before.children(), after.children(), path, renames);
  }
  if (before.kind() == TypeKind::kMap) {
    return AddRenamesWithin(before.map_value(), after.map_value(), path, renames);
  }
  for (std::size_t i = 0; i < std::min(before.children().size(), after.children().size()); ++i) {
    AddRenamesWithin(before.children()[i].type, after.children()[i].type, path, renames);
  }
}

// The partitions whose files are matched to columns by name.
std::vector<Partition> PartitionsReadByName(Statement& statement, const Table& table) {
  std::vector<Partition> partitions = PartitionsOrTable(statement.catalog(), table);
  std::erase_if(partitions, [](const Partition& partition) {
    const FileFormat format = FormatOf(*partition.storage);
    return format != FileFormat::kOrc && format != FileFormat::kParquet &&
           !IsJsonText(*partition.storage);
  });
  return partitions;
}

// Those of a transactional table too, whichever snapshot they belong to.
Listing FilesWithRows(Statement& statement, const Partition& partition) {
  Listing files = ListDataFiles(statement.fs, partition.location).value_or(Listing());
  std::erase_if(files, [](const FileInfo& file) {
    return file.size == 0 || file.path.ends_with("_flush_length") ||
           BaseName(ParentPath(file.path)).starts_with("delete_delta_");
  });
  return files;
}

// Whether a file with just these columns would be read as if some had been renamed since.
bool WouldMisread(const ColumnRenames& renames, const std::vector<Field>& columns) {
  return Type::Struct(WithCurrentNames(renames, columns)) != Type::Struct(columns);
}

[[noreturn]] void RefuseReusedName(const Table& table, const ColumnRenames& renames,
                                   const std::vector<Field>& columns) {
  const auto digests = DigestsOfFile(renames, columns);
  const auto applies = [](const auto& digest) { return digest.has_value(); };
  const ColumnRename& rename = renames[std::ranges::find_if(digests, applies) - digests.begin()];
  throw Error(
      ErrorCode::kInvalid,
      fmt::format(
          "the name '{}' cannot be used again in {}: its files may still have that name for "
          "what was renamed to '{}', and new files could not be told from them",
          rename.from, table.name.ToString(), rename.to),
      fmt::format(
          "Choose another name. Or rewrite every row with INSERT OVERWRITE, and then: ALTER "
          "TABLE {} UNSET TBLPROPERTIES ('{}');",
          table.name.ToString(), kRenamesProperty));
}

// For each rename, the digests of the files that predate it. Reads every file's footer.
std::vector<std::set<std::string>> SurveyOldFiles(Statement& statement, const Table& edited,
                                                  const std::vector<Partition>& partitions,
                                                  const ColumnRenames& renames) {
  std::vector<std::pair<FileFormat, FileInfo>> files;
  for (const Partition& partition : partitions) {
    for (FileInfo& file : FilesWithRows(statement, partition)) {
      if (IsJsonText(*partition.storage)) {
        RefuseReusedName(edited, renames, edited.storage.columns);  // Each line has its own keys.
      }
      files.emplace_back(FormatOf(*partition.storage), std::move(file));
    }
  }
  std::mutex mutex;
  std::vector<std::set<std::string>> digests(renames.size());
  ParallelFor(files.size(), IoThreads(edited.location), [&](std::size_t i) {
    statement.control->cancellation.ThrowIfRequested();
    const auto& [format, file] = files[i];
    const auto own = DigestsOfFile(
        renames, StoredColumns(statement.tables, format, {nullptr, file.path, file.size}));
    const std::scoped_lock lock(mutex);
    for (std::size_t rename = 0; rename < own.size(); ++rename) {
      if (own[rename]) {
        digests[rename].insert(*own[rename]);
      }
    }
  });
  return digests;
}

// Limits the renames that would catch new files to the files that exist now.
void ConfineRenames(Statement& statement, const Table& edited,
                    const std::vector<Partition>& partitions, ColumnRenames& renames) {
  const std::vector<Field>& columns = edited.storage.columns;
  const auto old_files = SurveyOldFiles(statement, edited, partitions, renames);
  while (WouldMisread(renames, columns)) {
    const ColumnRenames earlier = renames;
    const auto catches = DigestsOfFile(renames, columns);
    for (std::size_t i = 0; i < renames.size(); ++i) {
      if (catches[i]) {
        renames[i].files = old_files[i];
      }
    }
    if (renames == earlier) {
      RefuseReusedName(edited, renames, columns);
    }
  }
  std::erase_if(renames,
                [](const ColumnRename& rename) { return rename.files && rename.files->empty(); });
}

}  // namespace

bool IsJsonText(const Storage& storage) {
  const std::optional<TextSerde> serde = FindTextSerde(storage.serde);
  return serde == TextSerde::kJson || serde == TextSerde::kOpenXJson;
}

bool IsCompatibleChange(const Type& from, const Type& to) {
  const auto rank = [](const Type& type) {
    return type.IsInteger() ? 0 : type.IsFloating() ? 2 : 1;
  };
  if (from.kind() == to.kind()) {
    return true;
  }
  if (from.IsNumeric() && to.IsNumeric()) {
    return std::pair(rank(from), from.kind()) < std::pair(rank(to), to.kind());
  }
  if (to.IsText()) {
    return from.IsText() || from.IsNumeric() || IsPointInTime(from);
  }
  return from.IsText() && to == TypeKind::kDouble;
}

ColumnRenames FollowRenames(Statement& statement, const Table& table, Table& edited,
                            const ColumnRename& declared) {
  const std::vector<Field>& columns = edited.storage.columns;
  std::vector<Field> before = table.storage.columns;
  ColumnRenames added;
  if (declared.from != declared.to) {
    before[FindField(before, declared.from).value()].name = declared.to;
    added.push_back(declared);
  }
  AddRenamedFields(before, columns, {}, added);
  ColumnRenames renames = ReadRenames(table.properties);
  renames.insert(renames.end(), added.begin(), added.end());
  const bool reuses_name = WouldMisread(renames, columns);
  if (added.empty() && !reuses_name) {
    return {};
  }
  const std::vector<Partition> partitions = PartitionsReadByName(statement, table);
  if (std::ranges::all_of(partitions, [&](const Partition& partition) {
        return FilesWithRows(statement, partition).empty();
      })) {
    WriteRenames({}, edited.properties);
    return {};
  }
  if (reuses_name) {
    ConfineRenames(statement, edited, partitions, renames);
  }
  WriteRenames(renames, edited.properties);
  return added;
}

bool ReusesColumnNames(const Table& table) {
  return std::ranges::any_of(ReadRenames(table.properties),
                             [](const ColumnRename& rename) { return rename.files.has_value(); });
}

void CheckSameRenames(const Table& from, const Table& to) {
  const ColumnRenames renames = ReadRenames(from.properties);
  if ((!renames.empty() || ReusesColumnNames(to)) && renames != ReadRenames(to.properties)) {
    throw Error(ErrorCode::kColumnMismatch,
                fmt::format("the columns of {} and {} have not been renamed alike, so one would "
                            "misread the other's files",
                            from.name.ToString(), to.name.ToString()),
                "Copy the rows with INSERT, and then drop the partition.");
  }
}

}  // namespace skep
