// A table's constraints as the protocol has them: a list for each kind, with a row for each column.
#pragma once

#include "metastore/thrift/wire.h"
#include "model/table.h"

namespace skep::hms {

TConstraints DescribeConstraints(const TableName& table,
                                 const std::vector<Constraint>& constraints);
// Rows of one name make one constraint. Of those with no name, a key's rows are consecutive.
std::vector<Constraint> ReadConstraints(TConstraints wire);

}  // namespace skep::hms
