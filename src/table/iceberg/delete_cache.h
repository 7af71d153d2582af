// Reads delete files for a scan, and keeps them for the other data files that they apply to.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "format/format.h"
#include "table/iceberg/file_tasks.h"

namespace skep::iceberg {

using Positions = std::vector<std::int64_t>;  // In ascending order.

// The table's schema, then those of its dropped columns that some deletes compare.
Schema SchemaForDeletes(const Version& version, const std::set<int>& equality_ids);
FileSchema FileSchemaFor(const Version& version, const Schema& schema, const Settings& settings);
// The schema of a file of position deletes.
Schema PositionDeleteSchema();

// Throws unless it has the size that its manifest says.
void CheckSize(const InputFile& file, const DataFile& described);

// The values of a row's key, as bytes.
void AppendKey(std::string& out, std::span<const ColumnView* const> fields, std::size_t row);
// The field at a place, given the column that it lies in.
const ColumnView& FieldAt(const ColumnView& column, const FieldPlace& place);

// Safe to share between threads. Past a share of the memory limit, it forgets the oldest.
class DeleteCache {
 public:
  // For each deleted key, the sequence number of its newest delete.
  using Keys = std::unordered_map<std::string, std::int64_t>;

  DeleteCache(TableContext& context, const Version& version, duckdb::ClientContext* duckdb);

  std::vector<std::shared_ptr<const Positions>> PositionsOf(const FileTask& task);
  std::shared_ptr<const Keys> KeysOf(const std::shared_ptr<const EqualityDeletes>& group);

 private:
  struct Loaded;

  std::shared_ptr<Loaded> Get(const std::shared_ptr<const void>& source,
                              const std::function<void(Loaded&)>& load);
  void LoadPositions(const DataFile& file, Loaded& loaded);
  void ReadRows(const DataFile& file, const Schema& schema, const std::vector<std::size_t>& columns,
                const std::function<void(Batch)>& use);

  TableContext& context_;
  const Version& version_;
  duckdb::ClientContext* duckdb_;
  std::mutex mutex_;
  std::map<std::shared_ptr<const void>, std::shared_ptr<Loaded>> loaded_;
  std::deque<std::shared_ptr<const void>> by_age_;
  std::int64_t bytes_left_;
};

// All in one list, without repeats.
Positions Merged(const std::vector<std::shared_ptr<const Positions>>& lists);

}  // namespace skep::iceberg
