// Values as bytes that sort as Hive sorts the values: NULL first, inside nested values too, where
// DuckDB would put it last. The metastore stores these, so their form must not change.
#pragma once

#include <string>

#include "functions/function.h"
#include "functions/text_buffer.h"

namespace skep {

// No value's bytes are the start of another's, so several can follow each other.
void AppendOrderedBytes(std::string& out, const Value& value, const Type& type,
                        bool nulls_last = false);
void AppendOrderedBytes(TextBuffer& out, const ColumnView& column, std::size_t row,
                        bool nulls_last = false);

// The same as a function, except that NULL itself stays NULL.
BoundFunction BindOrderedBytes(const Type& type);

}  // namespace skep
