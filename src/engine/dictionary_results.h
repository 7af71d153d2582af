// Computes a call once for each entry of a dictionary, instead of once for each row.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include <duckdb/common/types/data_chunk.hpp>

#include "skep/type.h"

namespace skep {

// For one thread, and a deterministic call in which only one argument varies. An entry that no row
// uses never fails the call.
class DictionaryResults {
 public:
  using Compute = std::function<void(duckdb::DataChunk& arguments, duckdb::Vector& result)>;

  // `result` is no struct.
  DictionaryResults(std::size_t varying_argument, Type result, Compute compute)
      : varying_(varying_argument), type_(std::move(result)), compute_(std::move(compute)) {}

  // False if the rows are better computed one by one.
  bool TryCompute(duckdb::DataChunk& arguments, duckdb::Vector& result);

 private:
  enum class State { kNew, kSomeEntries, kAllEntries, kGivenUp };

  void ComputeAllEntries(duckdb::DataChunk& arguments, std::size_t size);
  void ComputeUsedEntries(duckdb::DataChunk& arguments, duckdb::Vector& result);
  void Append(duckdb::DataChunk& arguments, const duckdb::SelectionVector& entries,
              std::size_t count);
  void Reserve(std::size_t size);

  std::size_t varying_;
  Type type_;
  Compute compute_;

  std::string dictionary_;  // The id of the one that the rest is about.
  State state_ = State::kNew;
  std::size_t rows_seen_ = 0;
  duckdb::buffer_ptr<duckdb::VectorChildBuffer> results_;
  std::size_t count_ = 0;
  std::size_t bytes_ = 0;
  std::vector<std::uint32_t> places_;  // For kSomeEntries: where each entry's result is.
};

}  // namespace skep
