// skep_frames. It tells a summarizer only which values have entered and left the frame.

#include <duckdb/function/aggregate_function.hpp>

#include "engine/summary_functions.h"
#include "format/vectors.h"

namespace skep {
namespace {

// Reads one argument of a window's rows, quickly where they are near each other.
class ArgumentCursor {
 public:
  ArgumentCursor(const duckdb::WindowPartitionInput& input, std::size_t argument, Type type)
      : rows_(*input.inputs), view_{.type = std::move(type)} {
    rows_.InitializeScan(scan_, {input.column_ids[argument]});
    rows_.InitializeScanChunk(scan_, chunk_);
  }

  const ColumnView& view() const { return view_; }

  // Returns the row's place in view().
  std::size_t Seek(std::size_t row) {
    if (row < scan_.current_row_index || row >= scan_.next_row_index) {
      Check(rows_.Seek(row, scan_, chunk_), "a frame lies among its window's rows");
      view_ = ViewVector(chunk_.data[0], view_.type, chunk_.size());
    }
    return row - scan_.current_row_index;
  }

 private:
  const duckdb::ColumnDataCollection& rows_;
  duckdb::ColumnDataScanState scan_;
  duckdb::DataChunk chunk_;
  ColumnView view_;
};

class FrameFollower {
 public:
  FrameFollower(const SummaryJob& job, const duckdb::WindowPartitionInput& input)
      : job_(job),
        form_(job.summary->form),
        summarizer_(job.MakeSummarizer()),
        entering_(input, 1, form_.type()),
        leaving_(input, 1, form_.type()) {
    // A second argument has the type of the result.
    if (input.column_ids.size() > 2) {
      second_.emplace(input, 2, job.result);
    }
    summarizer_->Clear();
  }

  void Write(duckdb::FrameBounds frame, duckdb::Vector& result, std::size_t row) {
    MoveTo(frame.start, std::max(frame.start, frame.end));
    if (row == 0) {
      out_.emplace(result, job_.result);
    }
    summarizer_->Write(*out_, row);
  }

 private:
  void MoveTo(std::size_t begin, std::size_t end) {
    if (second_ && begin < end && (begin != begin_ || begin_ == end_)) {
      const std::size_t place = second_->Seek(begin);
      summarizer_->SetArgument(second_->view().GetValue(place));
    }
    bool follows = begin >= begin_ && begin < end_ && end >= end_;
    for (; follows && begin_ < begin; ++begin_) {
      if (const std::optional<std::string_view> value = ValueAt(leaving_, begin_)) {
        follows = summarizer_->RemoveOldest(*value);
      }
    }
    if (!follows) {
      summarizer_->Clear();
      begin_ = end_ = begin;
    }
    for (; end_ < end; ++end_) {
      if (const std::optional<std::string_view> value = ValueAt(entering_, end_)) {
        summarizer_->Add(*value);
      }
    }
  }

  std::optional<std::string_view> ValueAt(ArgumentCursor& cursor, std::size_t row) {
    const std::size_t place = cursor.Seek(row);
    if (form_.Skips(cursor.view(), place)) {
      return std::nullopt;
    }
    return form_.Pack(cursor.view(), place, scratch_);
  }

  const SummaryJob& job_;
  const ValueForm& form_;
  const std::unique_ptr<Summarizer> summarizer_;
  ArgumentCursor entering_;
  ArgumentCursor leaving_;
  std::optional<ArgumentCursor> second_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::string scratch_;
  std::optional<VectorWriter> out_;
};

// The state is a pointer, which is null until its thread has a row.
using FollowerPointer = std::unique_ptr<FrameFollower>;

void WriteFrame(duckdb::AggregateInputData& aggregate, const duckdb::WindowPartitionInput& input,
                duckdb::const_data_ptr_t /*shared_state*/, duckdb::data_ptr_t state,
                const duckdb::SubFrames& frames, duckdb::Vector& result, duckdb::idx_t row) {
  const auto& data = aggregate.bind_data->Cast<SummaryData>();
  FollowerPointer& follower = *reinterpret_cast<FollowerPointer*>(state);
  data.lowered.Guard([&] {
    if (!follower) {
      follower = std::make_unique<FrameFollower>(data.job, input);
    }
    follower->Write(frames[0], result, row);
  });
}

void FreeFollowers(duckdb::Vector& states, duckdb::AggregateInputData& /*aggregate*/,
                   duckdb::idx_t count) {
  for (duckdb::idx_t i = 0; i < count; ++i) {
    reinterpret_cast<FollowerPointer**>(states.GetData())[i]->reset();
  }
}

duckdb::unique_ptr<duckdb::FunctionData> BindFrames(
    duckdb::ClientContext& client, duckdb::AggregateFunction& function,
    duckdb::vector<duckdb::unique_ptr<duckdb::Expression>>& arguments) {
  auto data = BindSummaryJob(client, *arguments[0]);
  function.arguments.resize(arguments.size(), duckdb::LogicalTypeId::ANY);
  function.SetReturnType(DuckDbType(data->job.result));
  return data;
}

}  // namespace

void RegisterFramesFunction(duckdb::ExtensionLoader& loader) {
  using duckdb::AggregateFunction;
  using enum duckdb::LogicalTypeId;
  const auto size = [](const AggregateFunction&) -> duckdb::idx_t {
    return sizeof(FollowerPointer);
  };
  const auto start = [](const AggregateFunction&, duckdb::data_ptr_t state) {
    new (state) FollowerPointer();
  };
  AggregateFunction function(kFramesFunction, {BIGINT}, ANY, size, start, nullptr, nullptr, nullptr,
                             duckdb::FunctionNullHandling::SPECIAL_HANDLING, nullptr, BindFrames,
                             FreeFollowers, nullptr, WriteFrame);
  function.varargs = ANY;
  loader.RegisterFunction(std::move(function));
}

}  // namespace skep
