// What a query needs of a scan's rows, in the form that statistics can be tested against.
#pragma once

#include "model/predicate.h"
#include "plan/implied_conditions.h"
#include "plan/plan.h"

namespace skep::plan {

// What has no such form is taken as true.
Predicate PredicateOf(const Scan& scan, const Conditions& needed);

}  // namespace skep::plan
