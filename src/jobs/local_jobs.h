// skep::Jobs, for a session on a warehouse of its own.
#pragma once

#include <functional>

#include "statement/session_state.h"
#include "statement/statement.h"

namespace skep {

using ControlMaker = std::function<std::shared_ptr<StatementControl>()>;

// `session` is the one that `state` belongs to. Both must outlive the result.
std::unique_ptr<Jobs> MakeLocalJobs(Session& session, SessionState& state,
                                    ControlMaker new_control);

}  // namespace skep
