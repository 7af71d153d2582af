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

// The table must have been opened.
TableReport ExamineIceberg(TableContext& context, const Table& table, const DoctorOptions& options,
                           const AskTable& ask);

inline Diagnosis Unreadable(const std::string& cause) {
  return {"unreadable", "Its rows cannot be read: " + cause + "."};
}

}  // namespace skep
