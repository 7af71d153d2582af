// The calls of skep::Jobs, each as one statement.
//
// A write is a tree of detached transactions. The job's holds the table's lock, and a write id
// below all its tasks'. Each attempt at a task has its own, with its own write id and hidden files,
// which lasts as long as the job's does. The commit names the write ids of the attempts that won.
// The rest are then dead transactions, and are cleaned up as any other.
#pragma once

#include "jobs/job_messages.h"
#include "skep/skep.h"
#include "statement/statement.h"

namespace skep {

// read_job.cc
std::vector<std::string> PlanReadJob(Statement& statement, const std::string& query,
                                     std::int64_t task_bytes, std::chrono::seconds lease);
// `fs` must outlive the result.
std::unique_ptr<Result> RunReadTask(std::unique_ptr<Statement> statement, FileSystem& fs,
                                    ReadTask task);

// write_job.cc
WriteJob BeginWriteJob(Statement& statement, const std::string& name, bool overwrite,
                       std::chrono::seconds lease);
// Writes the rows of the temporary table `source`.
TaskOutput RunWriteTask(Statement& statement, const WriteJob& job, const std::string& source);
// The statement has the job's transaction.
void CommitWriteJob(Statement& statement, const WriteJob& job, std::vector<TaskOutput> outputs);

}  // namespace skep
