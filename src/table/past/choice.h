// Which of a table's revisions a version or a time means.
#pragma once

#include <cstddef>
#include <span>

#include "metastore/history.h"
#include "model/table_version.h"
#include "table/context.h"

namespace skep {

// Throws if the table, or its metastore, can have none.
History& RequireHistory(TableContext& context, const Table& table);

// The index of the last revision that belongs to what is asked for. Throws if there is none.
std::size_t ChooseRevision(const Settings& settings, const Table& table,
                           std::span<const Revision> revisions, const VersionRequest& request);

}  // namespace skep
