// A table's partitions in the metastore, set beside what its directories hold.
#pragma once

#include <vector>

#include "inspect/partition_survey.h"

namespace skep {

struct PartitionCensus {
  Partition partition;
  bool missing = false;  // Its directory does not exist.
  Listing files;         // Those that hold data.
  std::int64_t bytes = 0;
  std::int64_t deltas = 0;  // Directories of a transactional table's inserts and deletes.
};

struct Census {
  Table table;
  std::vector<PartitionCensus> partitions;  // Just one, if the table is not partitioned.
  PartitionSurvey survey;                   // Of the directories that no partition has.
  std::int64_t bytes = 0;
};

// The caller holds a read lock on the table.
Census TakeCensus(TableContext& context, Table table);

}  // namespace skep
