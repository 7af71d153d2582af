// Spark's Structured Streaming lists the files that it has committed in _spark_metadata, and reads
// only those. A task that failed can leave others, whose rows were then written again.
#pragma once

#include "import/source.h"

namespace skep::importing {

// Throws if `top`, or a table of which it is a partition, has such a log and that lacks a file.
void RefuseUncommittedFiles(const Context& context, const Listing& files, std::string top);

}  // namespace skep::importing
