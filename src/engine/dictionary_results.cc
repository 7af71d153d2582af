#include "engine/dictionary_results.h"

#include <duckdb/common/vector_operations/vector_operations.hpp>

#include "format/vectors.h"
#include "skep/error.h"

namespace skep {
namespace {

using duckdb::DictionaryVector;

// A small dictionary is computed whole. Its results are then a dictionary with an id, on which the
// next call, or a GROUP BY, can do likewise.
constexpr std::size_t kMostEntriesAtOnce = 16 * kBatchRows;
// That waits until enough rows have come, since a filter or a limit may leave only a few.
constexpr std::size_t kMostEntriesForEachRow = 8;
constexpr std::size_t kMostResultBytes = std::size_t{16} << 20;
constexpr std::uint32_t kNotComputed = UINT32_MAX;

std::size_t BytesOfRows(const ColumnView& column, std::size_t first, std::size_t count) {
  const Physical physical = column.type.physical();
  std::size_t bytes = count * WidthOf(physical);
  if (physical == Physical::kStruct) {
    for (const ColumnView& field : column.children) {
      bytes += BytesOfRows(field, first, count);
    }
  } else if (physical == Physical::kString || physical == Physical::kList) {
    for (std::size_t row = first; row < first + count; ++row) {
      if (column.IsNull(row)) {
        continue;
      }
      if (physical == Physical::kString) {
        bytes += column.Get<std::string_view>(row).size();
      } else {
        const auto entry = column.Get<ListEntry>(row);
        bytes += BytesOfRows(column.children[0], entry.offset, entry.length);
      }
    }
  }
  return bytes;
}

}  // namespace

bool DictionaryResults::TryCompute(duckdb::DataChunk& arguments, duckdb::Vector& result) {
  const duckdb::Vector& values = arguments.data[varying_];
  if (values.GetVectorType() != duckdb::VectorType::DICTIONARY_VECTOR ||
      DictionaryVector::DictionaryId(values).empty() ||
      !DictionaryVector::DictionarySize(values).IsValid()) {
    return false;
  }
  if (dictionary_ != DictionaryVector::DictionaryId(values)) {
    dictionary_ = DictionaryVector::DictionaryId(values);
    state_ = State::kNew;
    rows_seen_ = 0;
    results_.reset();
  }
  const std::size_t size = DictionaryVector::DictionarySize(values).GetIndex();
  rows_seen_ += arguments.size();
  if (state_ == State::kNew && size <= kMostEntriesAtOnce) {
    if (size <= rows_seen_ * kMostEntriesForEachRow) {
      ComputeAllEntries(arguments, size);
    }
  } else if (state_ == State::kNew && values.GetType().id() == duckdb::LogicalTypeId::BLOB) {
    // Most work on a number is quicker than looking its result up in a large table.
    Reserve(size);
    places_.assign(size, kNotComputed);
    state_ = State::kSomeEntries;
  }
  switch (state_) {
    case State::kAllEntries:
      result.Dictionary(results_, DictionaryVector::SelVector(values));
      return true;
    case State::kSomeEntries:
      ComputeUsedEntries(arguments, result);
      return true;
    default:
      return false;
  }
}

void DictionaryResults::ComputeAllEntries(duckdb::DataChunk& arguments, std::size_t size) {
  Reserve(size);
  try {
    while (count_ < size && bytes_ <= kMostResultBytes) {
      const std::size_t count = std::min(kBatchRows, size - count_);
      Append(arguments, duckdb::SelectionVector(count_, count), count);
    }
  } catch (const Error&) {
    count_ = 0;  // If a row has the entry at fault, it will fail in its turn.
  }
  state_ = count_ == size ? State::kAllEntries : State::kGivenUp;
  if (state_ == State::kGivenUp) {
    results_.reset();
  }
}

void DictionaryResults::ComputeUsedEntries(duckdb::DataChunk& arguments, duckdb::Vector& result) {
  const duckdb::SelectionVector& entries = DictionaryVector::SelVector(arguments.data[varying_]);
  const std::size_t rows = arguments.size();
  duckdb::SelectionVector places(rows);
  duckdb::SelectionVector fresh(rows);
  std::size_t fresh_count = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    const std::size_t entry = entries.get_index(row);
    const bool is_fresh = places_[entry] == kNotComputed;
    places_[entry] = std::min(places_[entry], static_cast<std::uint32_t>(count_ + fresh_count));
    places.set_index(row, places_[entry]);
    fresh.set_index(fresh_count, entry);
    fresh_count += is_fresh ? 1 : 0;
  }
  if (fresh_count > 0) {
    Append(arguments, fresh, fresh_count);
  }
  // With no id or size, which would let others read the results that are still to come.
  result.Slice(results_->data, places, rows);
  if (bytes_ > kMostResultBytes) {
    state_ = State::kGivenUp;
    results_.reset();
  }
}

void DictionaryResults::Append(duckdb::DataChunk& arguments, const duckdb::SelectionVector& entries,
                               std::size_t count) {
  duckdb::DataChunk of_entries;
  of_entries.InitializeEmpty(arguments.GetTypes());
  for (std::size_t i = 0; i < arguments.ColumnCount(); ++i) {
    i == varying_
        ? of_entries.data[i].Slice(DictionaryVector::Child(arguments.data[i]), entries, count)
        : of_entries.data[i].Reference(arguments.data[i]);
  }
  of_entries.SetCardinality(count);
  duckdb::Vector computed(results_->data.GetType(), count);
  compute_(of_entries, computed);
  duckdb::VectorOperations::Copy(computed, results_->data, count, 0, count_);
  count_ += count;
  bytes_ += BytesOfRows(ViewVector(computed, type_, count), 0, count);
}

void DictionaryResults::Reserve(std::size_t size) {
  results_ = DictionaryVector::CreateReusableDictionary(DuckDbType(type_), size);
  count_ = 0;
  bytes_ = 0;
}

}  // namespace skep
