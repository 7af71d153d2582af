// The base of readers that decode each column only when it is asked for.
#pragma once

#include <duckdb/common/types/data_chunk.hpp>

#include "format/format.h"

namespace skep {

class LazyReader : public FileReader {
 public:
  bool Next(duckdb::DataChunk& chunk) final {
    if (!Advance(chunk)) {
      return false;
    }
    for (std::size_t column = 0; column < chunk.ColumnCount(); ++column) {
      Fill(chunk, column, {});
    }
    return true;
  }
};

// Narrows a vector that holds a whole batch.
void KeepRows(duckdb::Vector& vector, ChosenRows rows);

}  // namespace skep
