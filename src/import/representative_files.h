// Picks the few text files, out of many, that are enough to infer the columns of all.
#pragma once

#include "import/source.h"

namespace skep::importing {

// The `samples`, and those of `files` that are the first to show anything that bears on
// DescribeTextFiles: another header, key or encoding, a quote, another kind or size of value, or an
// error. It reads the files in parallel. Of very much text it reads only the start of each file,
// and says so. Both lists are in the order of the result, and the samples are among the files.
Listing FindRepresentativeFiles(const Context& context, const Listing& files,
                                const Listing& samples);

}  // namespace skep::importing
