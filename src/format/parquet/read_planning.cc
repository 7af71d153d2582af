#include "format/parquet/read_planning.h"

#include <algorithm>

namespace skep::parquet {
namespace {

// DuckDB reads this much for any page's header, even the last of a chunk.
constexpr std::int64_t kHeaderOverrun = 256;

void AddChunks(const thrift::RowGroup& group, const ColumnPlan& plan, ReadStep& chunks) {
  if (plan.shape != nullptr && plan.shape->kind == Shape::Kind::kLeaf) {
    const thrift::ColumnChunk& chunk = group.columns.at(plan.shape->chunk);
    const std::int64_t size =
        std::min(chunk.meta_data.total_compressed_size, INT64_MAX - kHeaderOverrun);
    chunks.push_back({StartOf(chunk), size + kHeaderOverrun});
  }
  for (const ColumnPlan& member : plan.members) {
    AddChunks(group, member, chunks);
  }
}

}  // namespace

ReadStep ChunksToRead(const thrift::RowGroup& group, std::span<const ColumnPlan> plans) {
  ReadStep chunks;
  for (const ColumnPlan& plan : plans) {
    AddChunks(group, plan, chunks);
  }
  return chunks;
}

}  // namespace skep::parquet
