// DuckDB gives each step of a plan room for 2,048 values of each column, and counts it all against
// its memory limit. For thousands of columns that alone is over a small limit, although such rows
// come in short batches, which touch little of the room. So that room is not counted.

#include <bit>
#include <memory>

#include <duckdb/main/database.hpp>
#include <duckdb/storage/buffer_manager.hpp>

#include "engine/lowered_query.h"

namespace skep {
namespace {

using duckdb::data_ptr_t;
using duckdb::idx_t;
using duckdb::PrivateAllocatorData;

struct CountingData final : PrivateAllocatorData {
  explicit CountingData(duckdb::DatabaseInstance& database)
      : buffers(duckdb::BufferManager::GetBufferManager(database)),
        memory(duckdb::Allocator::Get(database)) {}

  duckdb::BufferManager& buffers;
  duckdb::Allocator& memory;
};

idx_t CountedSize(idx_t size) {
  const bool is_vector =
      std::has_single_bit(size) && size >= kBatchRows && size <= kBatchRows * sizeof(Int128);
  return is_vector ? 0 : size;
}

data_ptr_t AllocateCounted(PrivateAllocatorData* data, idx_t size) {
  auto& own = data->Cast<CountingData>();
  own.buffers.ReserveMemory(CountedSize(size));
  return own.memory.AllocateData(size);
}

void FreeCounted(PrivateAllocatorData* data, data_ptr_t pointer, idx_t size) {
  auto& own = data->Cast<CountingData>();
  own.buffers.FreeReservedMemory(CountedSize(size));
  own.memory.FreeData(pointer, size);
}

data_ptr_t ReallocateCounted(PrivateAllocatorData* data, data_ptr_t pointer, idx_t old_size,
                             idx_t size) {
  auto& own = data->Cast<CountingData>();
  const idx_t shared = std::min(CountedSize(old_size), CountedSize(size));
  own.buffers.ReserveMemory(CountedSize(size) - shared);
  own.buffers.FreeReservedMemory(CountedSize(old_size) - shared);
  return own.memory.ReallocateData(pointer, old_size, size);
}

}  // namespace

void StopCountingVectors(duckdb::DatabaseInstance& database) {
  auto data = duckdb::make_uniq<CountingData>(database);
  // DuckDB has no setting for this allocator, and it cannot be assigned to.
  duckdb::Allocator& allocator = duckdb::BufferAllocator::Get(database);
  std::destroy_at(&allocator);
  std::construct_at(&allocator, AllocateCounted, FreeCounted, ReallocateCounted, std::move(data));
}

}  // namespace skep
