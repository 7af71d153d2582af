// Which of DuckDB's optimizers run, and where ours come among them.
#pragma once

#include <duckdb/main/extension/extension_loader.hpp>

#include "plan/plan.h"

namespace skep {

// After every other extension of the optimizer.
void RegisterOptimizer(duckdb::ExtensionLoader& loader);

// Before each query, once its LoweredQuery is registered.
void ChooseOptimizers(duckdb::ClientContext& client, const plan::Plan& plan);

}  // namespace skep
