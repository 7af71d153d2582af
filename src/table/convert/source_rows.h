// Reads one partition of a table that is being converted, as the rows that Iceberg is to hold.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "table/convert/row_digest.h"
#include "table/file_split.h"
#include "table/iceberg/version.h"
#include "types/column_writer.h"

namespace skep {

class SourceRows {
 public:
  struct Findings {
    RowDigest digest;
    bool has_lost_values = false;  // The user has accepted that.
    bool has_old_times = false;    // Which calendars or time zones disagree on.
    bool has_julian_days = false;  // Which calendars do.
  };

  // The arguments must outlive it. Throws if Iceberg cannot hold the partition's values.
  SourceRows(TableContext& context, const Table& table, const Partition& partition,
             const iceberg::Version& target);

  const std::vector<Value>& partition_values() const { return values_; }

  // `use` is called from up to `threads` threads, with the new table's columns. With `is_lossless`
  // it throws if the files hold values that the table does not show.
  Findings Read(std::span<const FileSplit> files, std::size_t threads, bool is_lossless,
                const std::function<void(const Batch&)>& use) const;

 private:
  TableContext& context_;
  const Table& table_;
  const iceberg::Version& target_;
  std::vector<Value> values_;
  const std::vector<std::uint32_t> first_slot_ = std::vector<std::uint32_t>(kBatchRows);
  std::vector<std::unique_ptr<ColumnBuffer>> constants_;
};

}  // namespace skep
