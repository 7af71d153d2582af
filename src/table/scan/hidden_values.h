// Finds the values in ORC, Parquet and Avro files that a table's columns do not show: those of a
// column or field that it lacks, and those that a narrower type changes or makes NULL. They come
// back if the columns change again, so a rewrite that the user did not ask for must not drop them.
//
// A file whose types all fit costs a look at its footer. Otherwise the columns in doubt are read,
// as the types that the file gives them. Text files are judged by their own reader instead.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "layout/column_renames.h"
#include "layout/storage_formats.h"
#include "table/file_split.h"
#include "table/scan/split_files.h"
#include "table/scan/split_scan.h"

namespace skep {

// Safe to share between threads.
class HiddenValues {
 public:
  // `duckdb` is as in ReadOptions. The `exempt` columns are about to get new values.
  HiddenValues(TableContext& context, FileFormat format, FileSchema schema,
               duckdb::ClientContext* duckdb, std::set<std::string> exempt = {});

  // Describes the first such value among the split's rows. Deleted rows do not count. Giving
  // the file, if it is open already, saves opening it for its footer.
  std::optional<std::string> Find(const FileSplit& split, InputFile* file = nullptr);
  // Throws if there is one.
  void Refuse(const FileSplit& split, InputFile* file = nullptr);

 private:
  class Judge;

  std::unique_ptr<FileReader> OpenAsStored(const FileSplit& split, const std::vector<Field>& stored,
                                           const std::vector<std::size_t>& projection);

  TableContext& context_;
  const FileFormat format_;
  const FileSchema schema_;
  const ColumnRenames renames_;
  duckdb::ClientContext* const duckdb_;
  const std::set<std::string> exempt_;
  SplitFiles files_{context_};
  std::mutex mutex_;
  std::map<std::string, std::unique_ptr<SplitScan>> scans_;  // By the files' columns.
};

}  // namespace skep
