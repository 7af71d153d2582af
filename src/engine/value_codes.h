// A vector's values as 64-bit numbers, for quick tests.
#pragma once

#include <cstdint>

#include <duckdb/common/types/vector.hpp>
#include <duckdb/common/vector_operations/vector_operations.hpp>

namespace skep {

// Calls visit(row, is_valid, code). The code is an integer itself, or else the key's hash.
void ForEachCode(duckdb::Vector& keys, std::size_t count, const auto& visit) {
  duckdb::UnifiedVectorFormat unified;
  keys.ToUnifiedFormat(count, unified);
  const std::uint32_t* slots = unified.sel->data();
  const std::uint64_t* validity = unified.validity.GetData();
  const auto run = [&](const auto& code_at) {
    if (slots == nullptr && validity == nullptr) {
      for (std::size_t row = 0; row < count; ++row) {
        visit(row, true, code_at(row, row));
      }
      return;
    }
    if (slots == nullptr) {
      for (std::size_t row = 0; row < count; ++row) {
        visit(row, (validity[row / 64] >> row % 64 & 1) != 0, code_at(row, row));
      }
      return;
    }
    for (std::size_t row = 0; row < count; ++row) {
      const std::size_t slot = slots[row];
      const bool is_valid = validity == nullptr || (validity[slot / 64] >> slot % 64 & 1) != 0;
      visit(row, is_valid, code_at(row, slot));
    }
  };
  const auto integers = [&]<class T>(T) {
    const auto* values = reinterpret_cast<const T*>(unified.data);
    run([values](std::size_t /*row*/, std::size_t slot) {
      return static_cast<std::uint64_t>(std::int64_t{values[slot]});
    });
  };
  switch (keys.GetType().InternalType()) {
    case duckdb::PhysicalType::INT8:
      return integers(std::int8_t{});
    case duckdb::PhysicalType::INT16:
      return integers(std::int16_t{});
    case duckdb::PhysicalType::INT32:
      return integers(std::int32_t{});
    case duckdb::PhysicalType::INT64:
      return integers(std::int64_t{});
    default:
      duckdb::Vector hashes(duckdb::LogicalTypeId::UBIGINT, count);
      duckdb::VectorOperations::Hash(keys, hashes, count);
      hashes.Flatten(count);
      const auto* codes = duckdb::FlatVector::GetData<std::uint64_t>(hashes);
      run([codes](std::size_t row, std::size_t /*slot*/) { return codes[row]; });
  }
}

}  // namespace skep
