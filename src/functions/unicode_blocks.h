// Unicode's named ranges of characters.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace skep {

struct CodePointRange {
  std::int32_t first;
  std::int32_t last;  // Inclusive.
};

// Takes names such as "CJK Unified Ideographs". Case, spaces, '_' and '-' do not count.
std::optional<CodePointRange> FindUnicodeBlock(std::string_view name);

}  // namespace skep
