// Which of a stream's next values a reader is to give.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace skep::orc_format {

// The reader moves past `count` values whichever it gives.
struct Picks {
  static Picks All(std::size_t count) { return {count, true, {}}; }
  static Picks None(std::size_t count) { return {count, false, {}}; }

  std::size_t size() const { return all ? count : places.size(); }

  std::size_t count;
  bool all;
  std::span<const std::uint32_t> places;  // Ascending, and at most kBatchRows of them.
};

}  // namespace skep::orc_format
