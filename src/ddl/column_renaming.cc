#include "ddl/column_renaming.h"

#include <algorithm>
#include <mutex>

#include <fmt/format.h>

#include "base/strings.h"
#include "fs/paths.h"
#include "fs/trees.h"
#include "functions/cast.h"
#include "layout/acid_names.h"
#include "layout/storage_formats.h"
#include "layout/text_serde.h"
#include "settings/resources.h"
#include "table/commit/deletion_rule.h"
#include "table/file_formats.h"
#include "table/partitions.h"
#include "table/scan/split_scan.h"

namespace skep {
namespace {

// What one statement does to the names of columns and fields.
struct NameChanges {
  ColumnRenames renames;
  std::set<FieldPath> dropped;
};

FieldPath PathOfField(FieldPath parent, const std::string& name) {
  parent.push_back(ToLower(name));
  return parent;
}

void AddChangesWithin(const Type& before, const Type& after, const FieldPath& path,
                      NameChanges& changes);

void AddChangedFields(const std::vector<Field>& before, const std::vector<Field>& after,
                      const FieldPath& parent, NameChanges& changes) {
  for (const Field& field : before) {
    changes.dropped.insert(PathOfField(parent, field.name));  // Until it is found below.
  }
  bool none_moved = true;
  for (std::size_t i = 0; i < after.size(); ++i) {
    none_moved = none_moved && FindField(before, after[i].name).value_or(i) == i;
  }
  for (std::size_t i = 0; i < after.size(); ++i) {
    const std::string name = ToLower(after[i].name);
    std::optional<std::size_t> old = FindField(before, name);
    if (!old && none_moved && i < before.size() &&
        IsCompatibleChange(before[i].type, after[i].type)) {
      changes.renames.push_back({parent, ToLower(before[i].name), name});
      old = i;
    }
    if (old) {
      changes.dropped.erase(PathOfField(parent, before[*old].name));
      AddChangesWithin(before[*old].type, after[i].type, PathOfField(parent, name), changes);
    }
  }
}

void AddChangesWithin(const Type& before, const Type& after, const FieldPath& path,
                      NameChanges& changes) {
  if (before.kind() != after.kind() || before == after) {
    return;
  }
  if (before.kind() == TypeKind::kStruct) {
    return AddChangedFields(before.children(), after.children(), path, changes);
  }
  if (before.kind() == TypeKind::kMap) {
    return AddChangesWithin(before.map_value(), after.map_value(), path, changes);
  }
  for (std::size_t i = 0; i < std::min(before.children().size(), after.children().size()); ++i) {
    AddChangesWithin(before.children()[i].type, after.children()[i].type, path, changes);
  }
}

// Whether the rename's new name was once that of another field.
bool TakesUsedName(const ColumnRename& rename, const ColumnRenames& earlier,
                   const std::set<FieldPath>& dropped) {
  if (dropped.contains(PathOfField(rename.parent, rename.to))) {
    return true;
  }
  const auto own_names = NamesByRank(earlier, PathOfField(rename.parent, rename.from));
  return std::ranges::count(own_names, rename.to) == 0 &&
         std::ranges::any_of(earlier, [&](const ColumnRename& other) {
           return other.parent == rename.parent && other.from == rename.to;
         });
}

// The fields that were dropped from a struct follow it to its new name.
std::set<FieldPath> AfterRename(const ColumnRename& rename, const std::set<FieldPath>& dropped) {
  const FieldPath renamed = PathOfField(rename.parent, rename.from);
  std::set<FieldPath> paths;
  for (FieldPath path : dropped) {
    if (path.size() > renamed.size() && std::equal(renamed.begin(), renamed.end(), path.begin())) {
      path[rename.parent.size()] = rename.to;
    }
    paths.insert(std::move(path));
  }
  return paths;
}

bool IsReadByName(const Storage& storage) {
  return TraitsOf(storage).describes_itself || IsJsonText(storage);
}

std::vector<Partition> PartitionsReadByName(Statement& statement, const Table& table) {
  std::vector<Partition> partitions = PartitionsOrTable(statement.catalog(), table);
  std::erase_if(partitions,
                [](const Partition& partition) { return !IsReadByName(*partition.storage); });
  return partitions;
}

// Those of a transactional table too, whichever snapshot they belong to.
Listing FilesWithRows(Statement& statement, const Partition& partition) {
  Listing files = ListDataFiles(statement.fs, partition.location);
  std::erase_if(files, [](const FileInfo& file) {
    return file.size == 0 || file.path.ends_with(acid::kFlushLengthSuffix) ||
           BaseName(ParentPath(file.path)).starts_with("delete_delta_");
  });
  return files;
}

// The renames as they act on a file that lacks their new names, which any file to come may do.
ColumnRenames AtTheirWidest(ColumnRenames renames) {
  for (ColumnRename& rename : renames) {
    rename.replaces = true;
  }
  return renames;
}

// Whether a file with these columns could be read as if some had been renamed since.
bool WouldMisread(const ColumnRenames& renames, const std::vector<Field>& columns) {
  return Type::Struct(WithCurrentNames(AtTheirWidest(renames), columns)) != Type::Struct(columns);
}

[[noreturn]] void RefuseReusedName(const Table& table, const ColumnRenames& renames,
                                   const std::vector<Field>& columns) {
  ColumnRenames widest = AtTheirWidest(renames);
  const auto digests = DigestsOfFile(widest, columns);
  const auto applies = [](const auto& digest) { return digest.has_value(); };
  const std::size_t culprit = std::ranges::find_if(digests, applies) - digests.begin();
  const ColumnRename& rename = renames[culprit];
  widest[culprit].files.reset();
  if (!DigestsOfFile(widest, columns)[culprit]) {  // The columns lack its old name.
    throw Error(ErrorCode::kInvalid,
                fmt::format("the name '{}' cannot be used again in {}: some of its files have the "
                            "values of a dropped column under that name, and new files could not "
                            "be told from them",
                            rename.to, table.name.ToString()),
                "Choose another name, or first rewrite every row with INSERT OVERWRITE.");
  }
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
      files.emplace_back(FileFormatOf(*partition.storage), std::move(file));
    }
  }
  std::mutex mutex;
  std::vector<std::set<std::string>> digests(renames.size());
  ParallelFor(files.size(), IoThreads(edited.location), [&](std::size_t i) {
    statement.cancellation.ThrowIfRequested();
    const auto& [format, file] = files[i];
    const auto own = DigestsOfFile(
        renames, StoredColumns(statement.tables, DriverFor(format), FileSplit::Whole(file)));
    const std::scoped_lock lock(mutex);
    for (std::size_t rename = 0; rename < own.size(); ++rename) {
      if (own[rename]) {
        digests[rename].insert(*own[rename]);
      }
    }
  });
  return digests;
}

// A rename onto a used name must also hide that name in the files that lack the renamed field.
// New files are like those, so if there are any, it is confined to the files that exist now.
void HideReplacedField(Statement& statement, const Table& edited, std::vector<Partition> partitions,
                       ColumnRenames earlier, ColumnRename& rename) {
  std::erase_if(partitions,
                [](const Partition& partition) { return IsJsonText(*partition.storage); });
  // This one changes nothing, and finds the files that have the new name.
  earlier.push_back(
      {.parent = rename.parent, .from = rename.to, .to = rename.to, .replaces = true});
  earlier.push_back(rename);
  const auto digests = SurveyOldFiles(statement, edited, partitions, earlier);
  const std::set<std::string>& with_new_name = digests[digests.size() - 2];
  if (!std::ranges::includes(digests.back(), with_new_name)) {
    rename.files = digests.back();
    rename.files->insert(with_new_name.begin(), with_new_name.end());
  }
}

// Limits the renames that would catch new files to the files that exist now.
void ConfineRenames(Statement& statement, const Table& edited,
                    const std::vector<Partition>& partitions, ColumnRenames& renames) {
  const std::vector<Field>& columns = edited.storage.columns;
  const auto old_files = SurveyOldFiles(statement, edited, partitions, renames);
  while (WouldMisread(renames, columns)) {
    const ColumnRenames earlier = renames;
    const auto catches = DigestsOfFile(AtTheirWidest(renames), columns);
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
  NameChanges changes;
  if (declared.from != declared.to) {
    before[FindField(before, declared.from).value()].name = declared.to;
    changes.renames.push_back(declared);
  }
  AddChangedFields(before, columns, {}, changes);
  ColumnRenames renames = ReadRenames(table.properties);
  if (changes.renames.empty() && changes.dropped.empty() && !WouldMisread(renames, columns)) {
    return {};
  }
  const std::vector<Partition> partitions = PartitionsReadByName(statement, table);
  const bool has_files = std::ranges::any_of(partitions, [&](const Partition& partition) {
    return !FilesWithRows(statement, partition).empty();
  });
  // The files of an external table outlive its partitions, and may be registered again.
  const bool may_get_files = !OwnsFiles(table) && (IsReadByName(table.storage) || !renames.empty());
  if (!has_files && !may_get_files) {
    WriteRenames({}, edited.properties);
    WriteDropped({}, edited.properties);
    return {};
  }
  std::set<FieldPath> dropped = ReadDropped(table.properties);
  for (ColumnRename& rename : changes.renames) {
    rename.replaces = TakesUsedName(rename, renames, dropped);
    if (rename.replaces) {
      HideReplacedField(statement, edited, partitions, renames, rename);
    }
    renames.push_back(rename);
    dropped = AfterRename(rename, dropped);
  }
  dropped.merge(changes.dropped);
  if (WouldMisread(renames, columns)) {
    ConfineRenames(statement, edited, partitions, renames);
  }
  WriteRenames(renames, edited.properties);
  WriteDropped(dropped, edited.properties);
  return has_files ? changes.renames : ColumnRenames();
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
