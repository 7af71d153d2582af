// Judges by statistics and Bloom filters whether some rows of a file may satisfy a predicate.
//
// Invariant: it never says no if one does. Where a file's statistics cannot be trusted that far,
// they are widened or ignored.
#pragma once

#include <functional>

#include "format/orc/column_plan.h"
#include "format/orc/tail.h"
#include "model/predicate.h"

namespace skep::orc_format {

// What is known of a file, a stripe or a row group. Both functions take a column's id, and return
// null if they know nothing.
struct Evidence {
  std::function<const proto::ColumnStatistics*(std::uint64_t)> statistics;
  std::function<const proto::BloomIndex::Filter*(std::uint64_t)> bloom_filter;  // May be unset.
};

struct PushdownContext {
  const Tail& tail;
  const FilePlan& plan;
  bool hybrid = false;  // The file's calendar.
  bool utc = false;     // Whether the rows are known to be written in UTC.
};

void SortLists(Predicate& predicate);

// Needs SortLists.
bool MayHold(const Predicate& predicate, const PushdownContext& context, const Evidence& evidence);

}  // namespace skep::orc_format
