// One run of a TRANSFORM script: rows go in as lines, and what it prints waits in a file.
#pragma once

#include <memory>

#include "engine/engine.h"
#include "format/format.h"

namespace skep {

// How one side of a script spells its rows.
struct ScriptFormat {
  const FormatDriver& format;
  FileSchema schema;
};

ScriptFormat FormatOfScript(const Storage& storage, const Settings& settings);

// Feeds the rows to the script and waits for it to end. Returns what it printed, in a file that has
// no name. As in Hive, a script that would get no rows is not started.
std::unique_ptr<InputFile> RunScript(const plan::Script& script, Cursor& rows,
                                     TableContext& context);

}  // namespace skep
