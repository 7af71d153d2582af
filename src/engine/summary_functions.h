// How the engine runs an aggregate's Summary.
//
// By group, skep_gather(number, x) puts the values into the query's ValueLog, and gives a ticket
// for them. A kernel then makes the result of that. Over a window, skep_frames(number, x[, y])
// follows the frame, and gives the result itself.
#pragma once

#include <memory>
#include <optional>

#include "engine/lowered_query.h"
#include "engine/value_log.h"

namespace skep {

inline constexpr const char* kGatherFunction = "skep_gather";
inline constexpr const char* kFramesFunction = "skep_frames";
// min and max of strings by group, which also keep their values in the log.
inline constexpr const char* kLeastTextFunction = "skep_min";
inline constexpr const char* kGreatestTextFunction = "skep_max";

struct SummaryJob {
  std::shared_ptr<const Summary> summary;
  Type result;
  std::optional<Value> argument;  // The second, if it is a constant.
  bool distinct = false;          // These two are for a window.
  bool slides = false;

  std::unique_ptr<Summarizer> MakeSummarizer() const;
};

struct SummaryJobs {
  explicit SummaryJobs(const Settings& settings);

  ValueLog log;
  std::deque<SummaryJob> jobs;
};

// Makes them on first use, which must be before the query runs.
SummaryJobs& SummariesOf(LoweredQuery& lowered);

// A HUGEINT to DuckDB.
struct GroupTicket {
  ValueLog::Link last;
  std::uint32_t weight = 0;  // The size of the values, if it fits.
};

// The numbers of jobs, for those two functions. Aggregates that can share their values do.
std::size_t AddGatherJob(LoweredQuery& lowered, const SummaryJob& job);
std::size_t AddFramesJob(LoweredQuery& lowered, const SummaryJob& job);

// Takes a ticket, and the second argument unless the job has it. The gather job must be there.
Kernel TicketKernel(LoweredQuery& lowered, SummaryJob job);

// The states that DuckDB gives an aggregate, one for each row.
template <class State>
class StateColumn {
 public:
  StateColumn(duckdb::Vector& states, duckdb::idx_t count) {
    states.ToUnifiedFormat(count, format_);
  }

  State& operator()(duckdb::idx_t row) const {
    return *reinterpret_cast<State* const*>(format_.data)[format_.sel->get_index(row)];
  }

 private:
  duckdb::UnifiedVectorFormat format_;
};

using SummaryData = JobData<const SummaryJob, duckdb::FunctionData>;

// The job that the first argument of either function names.
duckdb::unique_ptr<SummaryData> BindSummaryJob(duckdb::ClientContext& client,
                                               const duckdb::Expression& number);

}  // namespace skep
