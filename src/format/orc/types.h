// Hive's types and ORC's, and the shape of a transactional table's event files.
#pragma once

#include <memory>
#include <vector>

#include <orc/Type.hh>

#include "skep/type.h"

namespace skep::orc_format {

// An event file has this many columns, and then the table's own in a struct named `row`.
inline constexpr std::size_t kEventColumns = 5;

std::vector<Field> EventFields();
// The five, then `row`.
std::vector<Field> EventFileColumns(const std::vector<Field>& data_columns);
bool AreEventColumns(const std::vector<Field>& columns);

// The struct at the root of a file. Throws kUnsupported for a column that ORC cannot hold.
std::unique_ptr<orc::Type> ToOrcSchema(const std::vector<Field>& columns);
// Text that is longer than Hive's CHAR or VARCHAR can be is a STRING.
Type FromOrcType(const orc::Type& type);

// Hive 0.11 recorded no precision, and gave each value its own scale.
inline bool IsUnsizedDecimal(const orc::Type& type) {
  return type.getKind() == orc::DECIMAL && type.getPrecision() == 0;
}

}  // namespace skep::orc_format
