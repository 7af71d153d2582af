// The HiveQL that the doctor prescribes, and the layout that it aims at.
#pragma once

#include <string>
#include <vector>

#include "inspect/partition_survey.h"
#include "model/table.h"
#include "skep/doctor.h"

namespace skep {

// MSCK with ADD or DROP, after a SET if what the survey found would stop it.
std::vector<std::string> RepairStatements(const Table& table, const PartitionSurvey& survey,
                                          std::string_view action);
// Drops partitions that have no directory.
std::vector<std::string> ForgetStatements(const Table& table, const PartitionSurvey& survey,
                                          const std::vector<std::string>& names);

// Inserts some partitions over themselves. `names` has one empty name if there are no partitions.
std::vector<std::string> RewriteStatements(const Table& table,
                                           const std::vector<std::string>& names);
// Merges their files in the cheapest way that the table allows.
std::vector<std::string> MergeStatements(const Table& table, const std::vector<std::string>& names);
std::vector<std::string> RebucketStatements(const Table& table, const Bucketing& bucketing);
// Copies the table to a new one beside it, with another layout.
std::string CopyStatement(const Table& table, const std::vector<std::string>& partition_columns,
                          const Bucketing& bucketing);

// The power of two that keeps the buckets of that much data within the target size.
int SuitableBucketCount(std::int64_t bytes, std::int64_t target_file_size);

// Whether a column of the type makes a good key for partitions or buckets.
bool IsKeyType(const Type& type);
// Fills in a proposal that has its rows and cardinalities.
void ChooseLayout(const Table& table, std::int64_t bytes, std::int64_t target_file_size,
                  LayoutProposal& proposal);

}  // namespace skep
