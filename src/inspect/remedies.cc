#include "inspect/remedies.h"

#include <algorithm>
#include <bit>

#include <fmt/format.h>

#include "base/strings.h"
#include "base/transformed.h"
#include "format/losses.h"
#include "layout/partition_name.h"
#include "layout/storage_formats.h"
#include "model/capabilities.h"

namespace skep {
namespace {

// Beyond this, one statement for the whole table is easier to read.
constexpr std::size_t kMostSingledOut = 10;

// For example {"`day`='2024-05-06'", "`hour`='7'"}.
std::vector<std::string> Equalities(const Table& table, const std::string& name) {
  std::vector<std::string> terms;
  for (const std::string& text : PartitionTexts(name)) {
    terms.push_back(QuoteName(table.partition_columns[terms.size()].name) + "=" +
                    QuoteString(text));
  }
  return terms;
}

// For example "PARTITION (`day`='2024-05-06')".
std::string PartitionClause(const Table& table, const std::string& name) {
  return "PARTITION (" + Join(Equalities(table, name), ", ") + ")";
}

// With a leading space, unless it is empty.
std::string EveryPartition(const Table& table) {
  return table.IsPartitioned()
             ? fmt::format(" PARTITION ({})", QuoteNames(FieldNames(table.partition_columns)))
             : "";
}

std::string RewriteAll(const Table& table) {
  return fmt::format("INSERT OVERWRITE TABLE {0}{1} SELECT * FROM {0}", QuotedName(table),
                     EveryPartition(table));
}

// An overwrite from the table itself would make final whatever its columns hide.
std::vector<std::string> KeepingEveryValue(std::vector<std::string> statements) {
  statements.insert(statements.begin(), fmt::format("SET {}=true", kLosslessReads));
  statements.push_back(fmt::format("RESET {}", kLosslessReads));
  return statements;
}

// A statement cannot name the default partition by its value.
bool CanSingleOut(const Table& table, const std::vector<std::string>& names) {
  return table.IsPartitioned() && names.size() <= kMostSingledOut &&
         std::ranges::none_of(names, [](const std::string& name) {
           return name.find("__HIVE_DEFAULT_PARTITION__") != std::string::npos;
         });
}

std::string BucketClause(const Bucketing& bucketing) {
  std::vector<std::string> order = Transformed(bucketing.sorted_by, [](const SortColumn& column) {
    return QuoteName(column.name) + (column.ascending ? "" : " DESC");
  });
  return fmt::format("CLUSTERED BY ({}){} INTO {} BUCKETS", QuoteNames(bucketing.columns),
                     order.empty() ? "" : " SORTED BY (" + Join(order, ", ") + ")",
                     bucketing.count);
}

// A date if there is one. Otherwise the finest division that leaves partitions a fair size, or
// failing that the coarsest.
const ColumnCardinality* ChoosePartitionColumn(const Table& table, const LayoutProposal& proposal,
                                               std::int64_t most_of_fair_size) {
  constexpr std::int64_t kMostPartitions = 2000;
  constexpr std::int64_t kFewestRowsEach = 10;
  const auto merit = [&](const ColumnCardinality& one) {
    const Type& type = table.storage.columns[*FindField(table.storage.columns, one.column)].type;
    return std::pair(type == TypeKind::kDate,
                     one.distinct <= most_of_fair_size ? one.distinct : -one.distinct);
  };
  const ColumnCardinality* best = nullptr;
  for (const ColumnCardinality& one : proposal.cardinalities) {
    const bool suits = one.distinct > 1 && one.distinct <= kMostPartitions &&
                       one.distinct * kFewestRowsEach <= proposal.rows;
    if (suits && (best == nullptr || merit(one) > merit(*best))) {
      best = &one;
    }
  }
  return table.storage.columns.size() > 1 ? best : nullptr;
}

}  // namespace

std::vector<std::string> RepairStatements(const Table& table, const PartitionSurvey& survey,
                                          std::string_view action) {
  std::vector<std::string> statements;
  if (!survey.invalid.empty() ||
      std::ranges::any_of(survey.unregistered, HasEscapedValue, &PutPartition::partition)) {
    statements.emplace_back("SET hive.msck.path.validation=ignore");
  }
  statements.push_back(
      fmt::format("MSCK REPAIR TABLE {} {} PARTITIONS", QuotedName(table), action));
  return statements;
}

std::vector<std::string> ForgetStatements(const Table& table, const PartitionSurvey& survey,
                                          const std::vector<std::string>& names) {
  if (!survey.table_is_missing) {
    return RepairStatements(table, survey, "DROP");
  }
  return Transformed(names, [&](const std::string& name) {
    return fmt::format("ALTER TABLE {} DROP {}", QuotedName(table), PartitionClause(table, name));
  });
}

std::vector<std::string> RewriteStatements(const Table& table,
                                           const std::vector<std::string>& names) {
  if (!CanSingleOut(table, names)) {
    return KeepingEveryValue({RewriteAll(table)});
  }
  std::vector<std::string> statements = Transformed(names, [&](const std::string& name) {
    return RewriteAll(table) + " WHERE " + Join(Equalities(table, name), " AND ");
  });
  return KeepingEveryValue(std::move(statements));
}

std::vector<std::string> MergeStatements(const Table& table,
                                         const std::vector<std::string>& names) {
  const bool compact = CapabilitiesOf(table).is_compacted;
  if (!compact && table.kind == TableKind::kExternal) {
    return RewriteStatements(table, names);
  }
  const auto alter = [&](const std::string& clause) {
    return fmt::format("ALTER TABLE {}{} {}", QuotedName(table), clause,
                       compact ? "COMPACT 'major' AND WAIT" : "CONCATENATE");
  };
  if (!table.IsPartitioned() || (!compact && !CanSingleOut(table, names))) {
    return {alter(EveryPartition(table))};
  }
  return Transformed(
      names, [&](const std::string& name) { return alter(" " + PartitionClause(table, name)); });
}

std::vector<std::string> RebucketStatements(const Table& table, const Bucketing& bucketing) {
  // A transactional table's row ids hold its bucket numbers.
  if (CapabilitiesOf(table).has_fixed_layout) {
    return {CopyStatement(table, FieldNames(table.partition_columns), bucketing)};
  }
  return KeepingEveryValue(
      {fmt::format("ALTER TABLE {} {}", QuotedName(table), BucketClause(bucketing)),
       RewriteAll(table)});
}

std::string CopyStatement(const Table& table, const std::vector<std::string>& partition_columns,
                          const Bucketing& bucketing) {
  Table copy = table;
  copy.name.table += "_new";
  std::vector<std::string> parts = {"CREATE TABLE " + QuotedName(copy)};
  if (!partition_columns.empty()) {
    parts.push_back("PARTITIONED BY (" + QuoteNames(partition_columns) + ")");
  }
  if (bucketing.count > 0) {
    parts.push_back(BucketClause(bucketing));
  }
  parts.emplace_back(TraitsOf(table.storage).describes_itself
                         ? "STORED AS " + ToUpper(FormatName(table.storage))
                         : "STORED AS ORC");
  if (CapabilitiesOf(table).is_compacted) {
    parts.emplace_back("TBLPROPERTIES ('transactional'='true')");
  }
  parts.push_back("AS SELECT * FROM " + QuotedName(table));
  return Join(parts, " ");
}

int SuitableBucketCount(std::int64_t bytes, std::int64_t target_file_size) {
  constexpr std::int64_t kMostBuckets = 4096;
  const std::int64_t files = (bytes - 1) / std::max<std::int64_t>(target_file_size, 1) + 1;
  return static_cast<int>(
      std::bit_ceil(static_cast<unsigned>(std::clamp<std::int64_t>(files, 1, kMostBuckets))));
}

bool IsKeyType(const Type& type) {
  return type.IsInteger() || type.IsText() || type == TypeKind::kDate || type == TypeKind::kBoolean;
}

void ChooseLayout(const Table& table, std::int64_t bytes, std::int64_t target_file_size,
                  LayoutProposal& proposal) {
  constexpr std::int64_t kFewestKeysPerBucket = 10;
  const std::int64_t fair_size = std::max<std::int64_t>(target_file_size / 4, 1);
  const ColumnCardinality* partition = ChoosePartitionColumn(table, proposal, bytes / fair_size);
  std::vector<std::string> partition_columns;
  if (partition != nullptr) {
    proposal.partition_column = partition->column;
    partition_columns = {partition->column};
    bytes /= partition->distinct;
  }
  const int count = std::max(2, SuitableBucketCount(bytes, target_file_size));
  Bucketing bucketing;
  std::int64_t most = kFewestKeysPerBucket * count - 1;
  for (const ColumnCardinality& one : proposal.cardinalities) {
    if (&one != partition && one.distinct > most) {
      most = one.distinct;
      bucketing = {count, {one.column}};
      proposal.bucket_column = one.column;
      proposal.buckets = count;
    }
  }
  if (partition != nullptr || bucketing.count > 0) {
    proposal.statement = CopyStatement(table, partition_columns, bucketing);
  }
}

}  // namespace skep
