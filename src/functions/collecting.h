// The summarizers of collect_list and collect_set.
#pragma once

#include <memory>

#include "functions/summarizer.h"

namespace skep {

std::unique_ptr<Summarizer> MakeListSummarizer(const ValueForm& form, bool slides);
// Keeps the first of equal values.
std::unique_ptr<Summarizer> MakeSetSummarizer(const ValueForm& form, bool slides);

// Gives `inner` only the first of equal values, as DISTINCT asks.
std::unique_ptr<Summarizer> WithoutRepeats(std::unique_ptr<Summarizer> inner);

}  // namespace skep
