// How the results of functions of a CHAR are shown.
#pragma once

#include "plan/analyzer.h"

namespace skep::plan {

// Hive pads what upper, lower, concat and the masks make of a CHAR only when it stores the value,
// as it does between the steps of a job. This shows it as a query that just reads a table does.
Query ShowCharsUnpadded(Query query, Analyzer& analyzer);

}  // namespace skep::plan
