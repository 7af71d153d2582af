#include "format/parquet/hybrid_runs.h"

#include <algorithm>
#include <cstring>

namespace skep::parquet {
namespace {

constexpr std::size_t kGroup = 8;  // Values are packed this many at a time.

char* PutRunHeader(char* out, std::size_t header) {
  for (; header >= 0x80; header >>= 7) {
    *out++ = static_cast<char>(header | 0x80);
  }
  *out++ = static_cast<char>(header);
  return out;
}

// This and PutPacked may write up to eight bytes past the end that they return.
char* PutRepeat(char* out, std::uint32_t value, std::size_t count, int width) {
  out = PutRunHeader(out, count << 1);
  std::memcpy(out, &value, sizeof value);
  return out + (width + 7) / 8;
}

template <class T>
char* PutPacked(char* out, std::span<const T> values, int width) {
  constexpr std::size_t kLongestRun = 63 * kGroup;  // As other writers have it.
  while (!values.empty()) {
    const std::span<const T> run = values.first(std::min(values.size(), kLongestRun));
    values = values.subspan(run.size());
    const std::size_t groups = (run.size() + kGroup - 1) / kGroup;
    out = PutRunHeader(out, groups << 1 | 1);
    char* const end = out + groups * width;
    std::uint64_t bits = 0;
    int count = 0;
    for (const T value : run) {
      bits |= std::uint64_t{value} << count;
      count += width;
      std::memcpy(out, &bits, sizeof bits);
      out += count >> 3;
      bits >>= count & ~7;
      count &= 7;
    }
    std::fill(std::min(out + 1, end), end, 0);
    out = end;
  }
  return out;
}

template <class T>
bool AreEqual(const T* group) {
  T differences = 0;
  for (std::size_t i = 0; i < kGroup; ++i) {
    differences |= group[i] ^ group[0];
  }
  return differences == 0;
}

template <class T>
void AppendRuns(std::string& bytes, std::span<const T> values, int width) {
  // No group takes more than its packed bits and a header.
  const std::size_t start = bytes.size();
  bytes.resize(start + (values.size() / kGroup + 1) * (width + 1) + 16);
  char* out = bytes.data() + start;
  std::size_t written = 0;
  for (std::size_t next = 0; next + kGroup <= values.size();) {
    if (!AreEqual(&values[next])) {
      next += kGroup;
      continue;
    }
    const T value = values[next];
    std::size_t end = next + kGroup;
    while (end + kGroup <= values.size() && values[end] == value && AreEqual(&values[end])) {
      end += kGroup;
    }
    while (end < values.size() && values[end] == value) {
      ++end;
    }
    out = PutPacked(out, values.subspan(written, next - written), width);
    out = PutRepeat(out, value, end - next, width);
    written = next = end;
  }
  out = PutPacked(out, values.subspan(written), width);
  bytes.resize(out - bytes.data());
}

}  // namespace

void AppendHybridRuns(std::string& out, std::span<const std::uint16_t> values, int width) {
  AppendRuns(out, values, width);
}

void AppendHybridRuns(std::string& out, std::span<const std::uint32_t> values, int width) {
  AppendRuns(out, values, width);
}

}  // namespace skep::parquet
