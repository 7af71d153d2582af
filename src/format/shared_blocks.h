// For readers whose strings point into the blocks that they have read.
#pragma once

#include <memory>
#include <utility>

#include "format/vectors.h"

namespace skep {

inline duckdb::buffer_ptr<duckdb::VectorBuffer> HolderOf(std::shared_ptr<const void> block) {
  return duckdb::make_buffer<OwningBuffer<std::shared_ptr<const void>>>(std::move(block));
}

// Makes every vector of strings in `vector` a co-owner of a block.
inline void ShareBlock(duckdb::Vector& vector,
                       const duckdb::buffer_ptr<duckdb::VectorBuffer>& holder) {
  switch (vector.GetType().InternalType()) {
    case duckdb::PhysicalType::VARCHAR:
      return duckdb::StringVector::AddBuffer(vector, holder);
    case duckdb::PhysicalType::LIST:
      return ShareBlock(duckdb::ListVector::GetEntry(vector), holder);
    case duckdb::PhysicalType::STRUCT:
      for (const auto& field : duckdb::StructVector::GetEntries(vector)) {
        ShareBlock(*field, holder);
      }
      return;
    default:
      return;
  }
}

}  // namespace skep
