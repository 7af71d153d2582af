// Hive's statements on partitions, for an Iceberg table.
#include <algorithm>

#include <fmt/format.h>

#include "base/strings.h"
#include "base/transformed.h"
#include "commands/iceberg/actions.h"
#include "layout/partition_name.h"
#include "plan/partition_spec.h"
#include "plan/table_versions.h"
#include "table/commit/locking.h"
#include "table/kinds/kinds.h"

namespace skep {
namespace iceberg {
namespace {

bool IsPlain(const PartitionField& field) {
  return field.transform.kind == Transform::Kind::kIdentity && !field.type.IsNested() &&
         field.type != TypeKind::kBinary;
}

std::string TextInName(const PartitionField& field, const Value& value, const Settings& settings) {
  if (value.is_null()) {
    return settings.Text("hive.exec.default.partition.name");
  }
  return IsPlain(field) ? PartitionText(value, field.type, "") : HumanText(field, value);
}

// It has the table to itself but for appends and readers, and then takes the publishing lock.
Table LockToRemove(Statement& statement, const ast::TableName& name) {
  const Table table = statement.LockTable(
      name, [](const Table& found) { return WriterLocks(found, "", /*overwrite=*/true); });
  CheckMayWrite(table);
  AcquireLock(statement.tables, {LockMode::kPublish, table.name});
  return table;
}

// Returns false if there are none. Earlier snapshots keep their files.
bool RemovePartitions(Statement& statement, const Table& table,
                      const std::vector<ast::PartitionSpec>& clauses) {
  Publication publication(statement.tables);
  MetadataCommit commit(statement.tables, publication, table);
  FileChanges changes{"delete"};
  const auto is_named = FilesOfPartitions(statement, commit.table(), clauses);
  const FilePlan plan = PlanFiles(statement.tables, commit.version(), commit.version().snapshot);
  std::set<std::string> keys;
  for (const FileTask& task : plan.tasks) {
    if (is_named(task.file)) {
      keys.insert(PartitionKeyOf(commit.version(), task.file));
    }
  }
  changes.RemoveIf(plan, [&](const DataFile& file) {
    return keys.contains(PartitionKeyOf(commit.version(), file));
  });
  if (!keys.empty()) {
    commit.AddSnapshot(kMainBranch, std::move(changes));
    commit.Plan();
    publication.Commit();
  }
  return !keys.empty();
}

}  // namespace

std::function<bool(const DataFile&)> FilesOfPartitions(
    Statement& statement, const Table& table, const std::vector<ast::PartitionSpec>& clauses) {
  struct Clause {
    std::shared_ptr<const Table> view;
    std::function<bool(const std::string&)> matches;
  };
  const auto bound = Transformed(clauses, [&](const ast::PartitionSpec& clause) {
    const auto view = std::make_shared<const Table>(plan::PartitionedBy(table, clause));
    return Clause{view,
                  clause.empty() ? nullptr : plan::SpecMatcher(statement.planning, *view, clause)};
  });
  return [bound, &statement, &version = VersionOf(table)](const DataFile& file) {
    const std::vector<PartitionField>& fields = version.metadata->SpecById(file.spec_id).fields;
    const auto text_of = [&](const Field& column) {
      const int id = FindByName(*version.schema, column.name).value().ids->id;
      const auto found = std::ranges::find_if(
          fields, [&](const PartitionField& one) { return one.source_id == id && IsPlain(one); });
      if (found == fields.end()) {
        throw Error(
            ErrorCode::kInvalid,
            fmt::format("some files of {} were written when it was not partitioned by '{}'",
                        version.table, column.name),
            "OPTIMIZE TABLE ... REWRITE DATA brings them up to date. DELETE works on any rows.");
      }
      return TextInName(*found, file.partition[found - fields.begin()], statement.settings);
    };
    return std::ranges::any_of(bound, [&](const Clause& clause) {
      const std::vector<Field>& columns = clause.view->partition_columns;
      return !clause.matches ||
             clause.matches(FormatPartitionName(columns, Transformed(columns, text_of)));
    });
  };
}

void Run(Statement& statement, const ast::AlterTable& alter,
         const ast::alter::DropPartitions& drop) {
  const Table table = LockToRemove(statement, alter.name);
  if (!RemovePartitions(statement, table, drop.specs) && !drop.if_exists &&
      !statement.settings.Flag("hive.exec.drop.ignorenonexistent")) {
    throw Error(ErrorCode::kPartitionNotFound,
                fmt::format("{} has no partition with {}", table.name.ToString(),
                            plan::DescribeSpec(drop.specs[0])));
  }
}

}  // namespace iceberg

void TruncateIceberg(Statement& statement, const ast::Truncate& truncate) {
  const Table table = iceberg::LockToRemove(statement, truncate.table);
  if (!truncate.partition.empty()) {
    iceberg::RemovePartitions(statement, table, {truncate.partition});
    return;
  }
  Publication publication(statement.tables);
  TableFormatOf(table).PlanTruncate(statement.tables, publication, table, {});
  publication.Commit();
}

std::pair<Table, std::vector<std::string>> ListIcebergPartitions(Statement& statement,
                                                                 const Table& table) {
  using iceberg::PartitionField;
  const iceberg::Version& version = iceberg::VersionOf(table);
  const std::vector<PartitionField>& shown = version.metadata->spec().fields;
  Table view{.name = table.name};
  for (const PartitionField& field : shown) {
    const auto source = iceberg::FindById(*version.schema, field.source_id);
    const bool is_plain = source && iceberg::IsPlain(field);
    view.partition_columns.push_back(
        {ToLower(is_plain ? source->name : field.name), is_plain ? field.type : TypeKind::kString});
  }
  // Files of an older spec show NULL for the fields that it lacked.
  std::set<std::vector<Value>> all;
  for (const iceberg::FileTask& task :
       iceberg::PlanFiles(statement.tables, version, version.snapshot).tasks) {
    const std::vector<PartitionField>& own = version.metadata->SpecById(task.file.spec_id).fields;
    all.insert(Transformed(shown, [&](const PartitionField& field) {
      const auto found = std::ranges::find(own, field.id, &PartitionField::id);
      return found != own.end() ? task.file.partition[found - own.begin()] : Value();
    }));
  }
  return {view, Transformed(all, [&](const std::vector<Value>& values) {
            std::vector<std::string> texts;
            texts.reserve(shown.size());
            for (const PartitionField& field : shown) {
              texts.push_back(iceberg::TextInName(field, values[texts.size()], statement.settings));
            }
            return FormatPartitionName(view.partition_columns, texts);
          })};
}

}  // namespace skep
