// Takes columns apart into the levels and values of their leaves.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "format/parquet/file_layout.h"
#include "skep/column.h"

namespace skep::parquet {

// One entry for each value, NULL or empty list at some depth of a column.
struct Entries {
  std::vector<std::uint16_t> definition_levels;
  std::vector<std::uint16_t> repetition_levels;  // Empty outside lists.
  std::vector<std::uint32_t> rows;  // Of the entries that are defined down to this depth.
  std::uint16_t definition_level = 0;
  std::uint16_t repetition_level = 0;
};

using LeafVisitor = std::function<void(const ColumnView& leaf, const Entries& entries)>;

// Visits the leaves in the schema's order. No required field is NULL.
void Shred(const FileLayout& layout, const Batch& batch, const LeafVisitor& visit);

}  // namespace skep::parquet
