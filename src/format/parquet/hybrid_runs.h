// Parquet's encoding of small integers, which mixes runs of one value with packed bits.
#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace skep::parquet {

// Every value fits in `width` bits, which is from 1 to the size of its type.
void AppendHybridRuns(std::string& out, std::span<const std::uint16_t> values, int width);
void AppendHybridRuns(std::string& out, std::span<const std::uint32_t> values, int width);

}  // namespace skep::parquet
