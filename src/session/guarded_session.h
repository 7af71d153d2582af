// The edge of the public API.
#pragma once

#include <memory>

#include "skep/skep.h"

namespace skep {

// Makes a session, with its jobs and results, keep two promises to the host program:
// - Every failure is a skep::Error.
// - In a forked child it refuses all work, and destroying it does nothing. Its threads are gone,
//   and its locks, connections and temporary tables are still the parent's.
std::unique_ptr<Session> Guard(std::unique_ptr<Session> session);

}  // namespace skep
