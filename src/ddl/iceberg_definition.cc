#include "ddl/iceberg_definition.h"

#include <fmt/format.h>

#include "base/strings.h"
#include "base/transformed.h"
#include "ddl/table_definition.h"
#include "fs/paths.h"
#include "fs/trees.h"
#include "model/capabilities.h"
#include "model/declared_format.h"
#include "table/iceberg/metadata_commit.h"
#include "table/iceberg/metadata_files.h"
#include "table/iceberg/new_table.h"

namespace skep {
namespace {

std::optional<std::string> GivenProperty(const ast::CreateTable& create, std::string_view key) {
  return FindProperty({create.properties.begin(), create.properties.end()}, key);
}

std::vector<iceberg::PartitionTerm> PartitioningOf(Statement& statement,
                                                   const ast::CreateTable& create,
                                                   const Table& table) {
  std::vector<iceberg::PartitionTerm> terms = TermsOf(create.partition_terms);
  for (const Field& column : table.partition_columns) {
    terms.push_back({column.name});
  }
  const Table model = create.like ? statement.GetShownTable(*create.like) : Table();
  if (model.version && terms.empty()) {
    const iceberg::Version& version = iceberg::VersionOf(model);
    for (const iceberg::PartitionField& field : version.metadata->spec().fields) {
      if (const auto source = iceberg::FindById(*version.schema, field.source_id);
          source && field.transform.kind != iceberg::Transform::Kind::kVoid) {
        terms.push_back({source->name, field.transform});
      }
    }
  }
  return terms;
}

void RefuseHiveClauses(const ast::CreateTable& create) {
  if (create.buckets) {
    throw Error(ErrorCode::kInvalid, "an Iceberg table cannot be CLUSTERED BY",
                "Write PARTITIONED BY SPEC (bucket(N, column)).");
  }
  const bool has_row_format =
      create.row_format && !create.row_format->serde.ends_with("HiveIcebergSerDe");
  if (create.temporary || create.transactional || create.skew || has_row_format) {
    throw Error(ErrorCode::kInvalid, fmt::format("an Iceberg table cannot be {}",
                                                 create.temporary       ? "TEMPORARY"
                                                 : create.transactional ? "TRANSACTIONAL"
                                                 : create.skew          ? "SKEWED"
                                                                        : "given a ROW FORMAT"));
  }
  if (const auto catalog = GivenProperty(create, "iceberg.catalog");
      catalog && catalog != "location_based_table") {
    throw Unsupported("an Iceberg catalog other than the metastore");
  }
}

// Another table's files would be deleted with this one, or taken for its orphans.
void CheckLocation(Statement& statement, const Table& table) {
  const bool holds_table = iceberg::HoldsIcebergTable(statement.fs, table.location);
  if (!holds_table && ListDataFiles(statement.fs, table.location).empty()) {
    return;
  }
  const std::string hint =
      holds_table ? "To read that table, leave out the list of columns, or use skep attach."
                  : "To take those in, declare a plain table over them, and then ALTER TABLE ... "
                    "CONVERT TO ICEBERG.";
  const std::string found = fmt::format("{} already holds {}", table.location,
                                        holds_table ? "an Iceberg table" : "files");
  if (OwnsFiles(table)) {
    throw Error(ErrorCode::kInvalidPath, found, hint);
  }
  statement.warnings.Add(fmt::format("{}, and the new table starts empty. {}", found, hint));
}

// Until it is adopted, it is read-only.
Table Register(Statement& statement, const ast::CreateTable& create, Table table) {
  const std::optional<std::string> named = GivenProperty(create, kMetadataLocationProperty);
  const bool adopts = IsTrue(table.properties, "skep.adopt");
  std::erase_if(table.properties, [](const auto& one) { return !one.first.starts_with("skep."); });
  table.kind = TableKind::kExternal;
  table.foreign = !adopts;
  table.properties["table_type"] = "ICEBERG";
  const std::string file =
      named ? ResolveLocation(*named) : iceberg::FindNewestMetadata(statement.fs, table.location);
  table.properties[kMetadataLocationProperty] = file;
  table.location = ParentPath(ParentPath(file));
  const Table opened = iceberg::OpenTable(statement.tables, table);
  const iceberg::Version& version = iceberg::VersionOf(opened);
  iceberg::DescribeInCatalog(table, *version.metadata, file);
  table.properties.erase("external.table.purge");
  if (!named && !adopts) {
    table.properties[iceberg::kFollowProperty] = "true";
  } else {
    table.location = version.paths.actual;
  }
  CheckDefinition(statement, table);
  return table;
}

}  // namespace

bool CreatesIceberg(Statement& statement, const ast::CreateTable& create) {
  if (!create.file_format) {
    return create.like && CapabilitiesOf(statement.GetTable(*create.like)).has_own_metadata;
  }
  const std::string& handler = create.file_format->handler;
  return EqualsIgnoreCase(handler, "iceberg") ||
         handler == "org.apache.iceberg.mr.hive.HiveIcebergStorageHandler";
}

bool RegistersIceberg(const ast::CreateTable& create) {
  return GivenProperty(create, kMetadataLocationProperty) ||
         GivenProperty(create, "iceberg.catalog") ||
         (create.columns.empty() && !create.like && !create.query && create.location);
}

std::vector<iceberg::PartitionTerm> TermsOf(const std::vector<ast::PartitionTerm>& terms) {
  return Transformed(terms, [](const ast::PartitionTerm& term) {
    return iceberg::PartitionTerm{term.column, iceberg::ParseTransform(term.transform)};
  });
}

Table DefineIceberg(Statement& statement, const ast::CreateTable& create, Table table) {
  RefuseHiveClauses(create);
  if (RegistersIceberg(create)) {
    throw Error(ErrorCode::kInvalid,
                "AS SELECT makes a new table, and cannot be given the metadata of another");
  }
  const std::vector<iceberg::PartitionTerm> terms = PartitioningOf(statement, create, table);
  table.storage.columns = table.AllColumns();
  table.partition_columns.clear();
  table.storage.bucketing = {};
  CheckDefinition(statement, table);
  CheckLocation(statement, table);
  const std::vector<Field> declared = table.storage.columns;
  table = iceberg::NewIcebergTable(std::move(table), terms);
  for (std::size_t i = 0; i < declared.size(); ++i) {
    if (const Type& type = table.storage.columns[i].type; type != declared[i].type) {
      statement.Inform(fmt::format("Column {} is {}, since Iceberg has no {}.", declared[i].name,
                                   ToUpper(type.ToString()), ToUpper(declared[i].type.ToString())));
    }
  }
  return table;
}

Table CreateIcebergTable(Statement& statement, const ast::CreateTable& create) {
  Table table = DefineTable(statement, create);
  Publication publication(statement.tables);
  if (RegistersIceberg(create)) {
    RefuseHiveClauses(create);
    table = Register(statement, create, std::move(table));
    publication.Change(PutTable{table});
    table = iceberg::OpenTable(statement.tables, std::move(table));
  } else {
    table = DefineIceberg(statement, create, std::move(table));
    iceberg::MetadataCommit(statement.tables, publication, table).Plan();
  }
  publication.Commit();
  return table;
}

}  // namespace skep
