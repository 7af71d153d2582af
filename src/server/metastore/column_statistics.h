// One column's statistics as the protocol has them, from and to those of model/column_statistics.h.
#pragma once

#include "metastore/thrift/wire.h"
#include "model/table.h"

namespace skep::hms {

// Nullopt if too little is known, or if clients disagree on the form for its type.
std::optional<TColumnStatistics> DescribeColumnStatistics(const Field& column,
                                                          const Properties& statistics);
Properties ReadColumnStatistics(const TStatisticsData& data);

}  // namespace skep::hms
