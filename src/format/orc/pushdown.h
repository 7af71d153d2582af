// Turns a predicate into the library's SearchArgument, which skips by statistics and Bloom filters.
//
// Invariant: the result holds for the stored form of every row that the predicate holds for. Where
// a file's statistics cannot be trusted that far, a test is widened or left out.
#pragma once

#include <memory>

#include <orc/sargs/SearchArgument.hh>

#include "format/orc/column_plan.h"
#include "format/orc/input.h"
#include "format/predicate.h"

namespace skep::orc_format {

struct PushdownContext {
  const orc::Reader& reader;
  const Tail& tail;
  const FilePlan& plan;
  bool hybrid = false;           // The file's calendar.
  bool utc = false;              // Whether the stripe is known to be written in UTC.
  bool row_may_be_null = false;  // In an event file.
};

// Null if nothing can be skipped.
std::unique_ptr<orc::SearchArgument> MakeSearchArgument(const Predicate& predicate,
                                                        const PushdownContext& context);

}  // namespace skep::orc_format
