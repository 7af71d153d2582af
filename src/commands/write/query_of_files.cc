#include "commands/write/query_of_files.h"

#include <memory>
#include <vector>

#include "fs/paths.h"
#include "layout/storage_formats.h"
#include "table/file_split.h"
#include "table/scan/other_table_search.h"

namespace skep {

plan::Query QueryOfFiles(Statement& statement, plan::Analyzer& analyzer, Table source,
                         const Listing& files, const Storage& storage,
                         const std::function<std::string(const FileInfo&)>& partition_of) {
  const std::size_t width =
      source.storage.columns.size() + (partition_of ? source.partition_columns.size() : 0);
  const auto shared_storage = std::make_shared<const Storage>(storage);
  OtherTableSearch search(statement.fs);
  std::vector<FileSplit> splits;
  for (const FileInfo& file : files) {
    if (TraitsOf(storage).describes_itself) {
      search.Meet(file.path, BaseName(file.path));
    }
    if (file.size > 0) {
      const Partition partition{.name = partition_of ? partition_of(file) : "",
                                .storage = shared_storage};
      splits.push_back(FileSplit::Whole(file, std::make_shared<const Partition>(partition)));
    }
  }
  const plan::PlanPtr whole = analyzer.ScanTable(std::move(source), "", {}).plan;
  plan::Scan scan = *whole->As<plan::Scan>();
  scan.splits = std::make_shared<const std::vector<FileSplit>>(std::move(splits));
  plan::Query query{plan::MakePlan(std::move(scan), {}, whole->output), whole->output};
  query.columns.resize(width);
  return query;
}

}  // namespace skep
