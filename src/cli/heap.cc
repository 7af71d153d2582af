#include "cli/heap.h"

#include <malloc.h>

#include "settings/setting_values.h"

namespace skep::cli {

// Each stripe's buffers would otherwise go back to the kernel, and be faulted in again for the
// next. But each thread keeps its own, which a small limit has no room for.
void FitHeapTo(std::string_view memory_limit) {
  const std::int64_t limit = ParseSettingNumber(SettingKind::kSize, memory_limit).value_or(0);
  const bool is_small = limit > 0 && limit < (512 << 20);
  mallopt(M_MMAP_THRESHOLD, is_small ? 1 << 20 : 32 << 20);
  mallopt(M_TRIM_THRESHOLD, is_small ? 4 << 20 : 256 << 20);
  mallopt(M_TOP_PAD, is_small ? 1 << 20 : 64 << 20);
}

}  // namespace skep::cli
