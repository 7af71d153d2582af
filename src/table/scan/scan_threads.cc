#include "table/scan/scan_threads.h"

#include <algorithm>

#include "settings/resources.h"

namespace skep {
namespace {

std::size_t CountParts(const Type& type) {
  std::size_t count = 1;
  for (const Field& field : type.children()) {
    count += CountParts(field.type);
  }
  return count;
}

}  // namespace

std::size_t ScanThreads(const Settings& settings, std::span<const Type> columns) {
  // Measured, for reading a column of ORC and writing it again.
  constexpr std::size_t kBytesPerColumn = 160 << 10;
  std::size_t parts = 1;
  for (const Type& type : columns) {
    parts += CountParts(type);
  }
  return std::clamp<std::size_t>(MemoryLimit(settings) / (parts * kBytesPerColumn), 1,
                                 ThreadCount(settings));
}

}  // namespace skep
