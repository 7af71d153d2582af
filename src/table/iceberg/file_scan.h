// Reading an Iceberg table's data files, less the rows that have been deleted.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <tuple>

#include "format/format.h"
#include "table/iceberg/delete_cache.h"

namespace skep::iceberg {

// Safe to share between threads.
class FileScan {
 public:
  struct Options {
    ReadOptions read;       // Its schema is not used.
    bool as_shown = false;  // With the types that queries see, and not the schema's.
    // Adds RowFilter::IdTypes() to the columns: the places of the row's manifest, of its file in
    // that, and of the row in its file.
    bool with_ids = false;
  };

  // The version must outlive it.
  FileScan(TableContext& context, const Version& version, Options options);
  ~FileScan();

  // `more_deletes` are positions that count as deleted too.
  std::unique_ptr<FileReader> Open(const FileTask& task, std::unique_ptr<InputFile> file,
                                   ByteRange range,
                                   std::shared_ptr<const Positions> more_deletes = nullptr);
  std::vector<ReadStep> PlanReads(const FileTask& task, std::unique_ptr<InputFile> file,
                                  ByteRange range, const FetchNow& fetch);
  void Report(Warnings& warnings) const;

 private:
  struct Layout;
  class Reader;

  const Layout& LayoutOf(const FileTask& task, bool needs_positions);

  TableContext& context_;
  const Version& version_;
  const Options options_;
  DeleteCache deletes_;
  std::mutex mutex_;
  // By the files' format and spec, whether positions are read, and the columns that deletes
  // compare.
  std::map<std::tuple<std::string, int, bool, std::set<int>>, std::unique_ptr<Layout>> layouts_;
};

}  // namespace skep::iceberg
