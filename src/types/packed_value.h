// One value of any type as bytes, to be grouped, kept or spilled. The form is never stored.
#pragma once

#include <cstddef>
#include <string>

#include "types/column_writer.h"

namespace skep {

// The value may be NULL.
void AppendPacked(std::string& out, const ColumnView& column, std::size_t row);

// Whether the strings of an unpacked value point into its bytes, or are the column's own.
enum class UnpackedText { kBorrowed, kCopied };

// Moves the cursor past the value.
void TakePacked(const char*& cursor, ColumnWriter& column, std::size_t row, UnpackedText text);

}  // namespace skep
