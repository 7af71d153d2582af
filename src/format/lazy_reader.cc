#include "format/lazy_reader.h"

#include <algorithm>

namespace skep {

void KeepRows(duckdb::Vector& vector, ChosenRows rows) {
  if (!rows.empty() && vector.GetVectorType() != duckdb::VectorType::CONSTANT_VECTOR) {
    duckdb::SelectionVector selection(rows.size());
    std::ranges::copy(rows, selection.data());
    vector.Slice(selection, rows.size());
  }
}

void FileReader::Fill(duckdb::DataChunk& chunk, std::size_t column, ChosenRows rows) {
  KeepRows(chunk.data[column], rows);
}

}  // namespace skep
