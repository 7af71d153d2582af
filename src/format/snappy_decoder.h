// Decodes Snappy's raw format. The packaged library makes several calls for each element of a
// block, which took a third of the time of a query on text.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

namespace skep {

// The decoded size. Nullopt if the block is damaged, or does not fit.
std::optional<std::size_t> DecodeSnappy(std::string_view block, std::span<char> out);

}  // namespace skep
