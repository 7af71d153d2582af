// The bridge between Skep's columns and DuckDB's vectors.
//
// DuckDB sees only physical types: strings are BLOBs, since they need not be UTF-8; decimals, dates
// and timestamps are integers; maps are lists. So none of its own type rules ever apply.
#pragma once

#include <span>

#include <duckdb/common/types/data_chunk.hpp>

#include "types/column_writer.h"

namespace skep {

duckdb::LogicalType DuckDbType(const Type& type);
duckdb::Value ToDuckDbValue(const Value& value, const Type& type);
Value FromDuckDbValue(const duckdb::Value& value, const Type& type);

void InitializeChunk(duckdb::DataChunk& chunk, std::span<const Type> types);

// For a flat vector, which stays flat.
void SetAllNull(duckdb::Vector& vector, std::size_t rows);

// Valid until the vector changes. A nested vector is flattened first.
ColumnView ViewVector(duckdb::Vector& vector, const Type& type, std::size_t rows);
Batch ViewChunk(duckdb::DataChunk& chunk, std::span<const Type> types);

// Keeps memory alive for as long as any vector that points into it has this among its buffers.
template <class Pointer>
struct OwningBuffer final : duckdb::VectorBuffer {
  explicit OwningBuffer(Pointer pointer)
      : VectorBuffer(duckdb::VectorBufferType::OPAQUE_BUFFER), owned(std::move(pointer)) {}

  Pointer owned;
};

// Fills a vector that has just been made or reset.
class VectorWriter final : public ColumnWriter {
 public:
  VectorWriter(duckdb::Vector& vector, const Type& type);

  void SetNull(std::size_t row) override;
  std::size_t SetList(std::size_t row, std::size_t length) override;

 private:
  char* Allocate(std::size_t size) override;
  void FindData();

  duckdb::Vector& vector_;
  duckdb::VectorListBuffer* elements_ = nullptr;  // Of a list.
};

}  // namespace skep
