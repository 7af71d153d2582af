// ROW FORMAT, as the SerDe and properties that it stands for.
#pragma once

#include "hiveql/ast_query.h"
#include "model/table.h"

namespace skep::plan {

void ApplyRowFormat(Storage& storage, const ast::RowFormat& format);

}  // namespace skep::plan
