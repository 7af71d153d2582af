// INSERT.

#include "plan/insert.h"

#include "commands/write/directory_target.h"
#include "model/capabilities.h"
#include "plan/shared_source.h"
#include "plan/table_versions.h"
#include "statement/statement.h"
#include "table/commit/locking.h"
#include "table/kinds/kinds.h"

namespace skep {
namespace {

// Its partition columns are ordinary ones, which the PARTITION clause may set.
plan::Query AnalyzeVersionedInsert(plan::Analyzer& analyzer, WriteSpec& spec,
                                   const ast::TableTarget& target, const ast::Query& source) {
  TableFormatOf(spec.table).CheckWritable(spec.table);
  if (target.if_not_exists) {
    throw Unsupported("IF NOT EXISTS in an insert into an Iceberg table");
  }
  spec.static_columns = plan::StaticColumns(analyzer.context(), spec.table, target.partition);
  const Table filled = plan::WithoutColumns(spec.table, spec.static_columns);
  return plan::AddStaticColumns(analyzer, plan::AnalyzeInsert(analyzer, filled, target, {}, source),
                                spec.table, spec.static_columns);
}

}  // namespace

std::vector<PlannedWrite> PlanWrites(Statement& statement, const ast::Insert& insert) {
  std::vector<const ast::TableTarget*> targets;
  std::vector<const ast::Query*> sources;
  std::vector<ast::TableName> names;
  std::vector<DirectoryWrite> directories;
  std::vector<Lock> directory_locks;
  for (const ast::InsertBranch& branch : insert.branches) {
    if (const auto* target = std::get_if<ast::TableTarget>(&branch.target)) {
      targets.push_back(target);
      sources.push_back(branch.query.get());
      names.push_back(target->table);
    } else {
      std::ranges::move(directories.emplace_back(statement, branch).Locks(),
                        std::back_inserter(directory_locks));
    }
  }
  if (names.empty()) {
    AcquireLocks(statement.tables, directory_locks);
  }

  std::vector<WriteSpec> specs;
  const auto locks_for = [&](const Table& table) {
    const ast::TableTarget& target = *targets[specs.size()];
    return plan::At(target.table.position, [&] {
      RequireTable(table, "insert into");
      if (table.kind == TableKind::kExternal &&
          !statement.settings.Flag("hive.insert.into.external.tables")) {
        throw Error(
            ErrorCode::kInvalid,
            table.name.ToString() + " is external, and hive.insert.into.external.tables is false");
      }
      const WriteSpec& spec = specs.emplace_back(WriteSpec{
          .table = table,
          .static_values = CapabilitiesOf(table).has_own_metadata
                               ? std::vector<std::string>()
                               : plan::StaticPartitionValues(statement.planning, table, target),
          .overwrite = target.overwrite});
      // An immutable table takes only its first insert, so two of them must not run at once.
      std::vector<Lock> locks = WriterLocks(
          table, spec.Scope(), target.overwrite || IsTrue(table.properties, "immutable"));
      // All of a statement's locks are taken at once.
      std::ranges::move(std::exchange(directory_locks, {}), std::back_inserter(locks));
      return locks;
    });
  };
  std::vector<Table> tables = statement.LockTables(names, locks_for);

  std::vector<PlannedWrite> writes;
  plan::Analyzer analyzer(statement.planning);
  analyzer.Share(plan::FindSharedSource(insert));
  for (std::size_t i = 0; i < specs.size(); ++i) {
    WriteSpec& spec = specs[i];
    spec.table = std::move(tables[i]);
    plan::Query query = plan::At(names[i].position, [&] {
      return spec.table.version ? AnalyzeVersionedInsert(analyzer, spec, *targets[i], *sources[i])
                                : plan::AnalyzeInsert(analyzer, spec.table, *targets[i],
                                                      spec.static_values, *sources[i]);
    });
    if (targets[i]->if_not_exists && spec.table.IsPartitioned() &&
        statement.catalog().FindPartition(spec.table, spec.Scope())) {
      statement.Inform("Partition " + spec.Scope() + " exists, so nothing is written to it.");
    } else {
      writes.push_back(MakePlannedWrite(std::move(spec), std::move(query)));
    }
  }
  for (const DirectoryWrite& directory : directories) {
    directory.CheckApartFrom(writes);
    writes.push_back(directory.Plan(analyzer));
  }
  OptimizeWrites(statement, writes, analyzer.shared_plan());
  return writes;
}

}  // namespace skep
