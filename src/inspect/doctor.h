// The doctor's rules: from a table's census to what is wrong with it. docs/doctor.md has them all.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "inspect/census.h"
#include "skep/doctor.h"
#include "skep/value.h"

namespace skep {

// Runs a query of HiveQL.
using AskTable = std::function<std::vector<std::vector<Value>>(const std::string& query)>;

TableReport Examine(TableContext& context, const Census& census, const DoctorOptions& options,
                    const AskTable& ask);

}  // namespace skep
