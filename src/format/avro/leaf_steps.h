// How a primitive value of a file becomes one of a declared type.
#pragma once

#include <optional>

#include "format/avro/read_plan.h"

namespace skep::avro {

// Nullopt if it cannot.
std::optional<Step> PlanLeaf(const Schema& stored, const Type& declared, const TimeRules& times,
                             const TimeZone& zone, LossSite site);

}  // namespace skep::avro
