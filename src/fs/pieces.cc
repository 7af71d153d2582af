#include "fs/pieces.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace skep {
namespace {

// So many unwanted bytes cost much less than another request.
constexpr std::int64_t kWidestGap = 64 << 10;
constexpr std::int64_t kSmallStart = 256 << 10;

// A piece for each range, however long. Of two that overlap, the earlier gives way.
std::vector<Piece> DisjointRanges(std::span<const ReadStep> steps, std::int64_t end) {
  std::vector<Piece> ranges;
  for (std::size_t step = 0; step < steps.size(); ++step) {
    for (const ByteRange& range : steps[step]) {
      if (range.offset >= 0 && range.offset < end && range.length > 0) {
        ranges.push_back({range, step, step});
      }
    }
  }
  std::ranges::sort(ranges, {}, [](const Piece& piece) {
    return std::pair(piece.range.offset, piece.range.length);
  });
  for (std::size_t i = 0; i < ranges.size(); ++i) {
    const std::int64_t next = i + 1 < ranges.size() ? ranges[i + 1].range.offset : end;
    ranges[i].range.length = std::min(ranges[i].range.length, next - ranges[i].range.offset);
  }
  std::erase_if(ranges, [](const Piece& piece) { return piece.range.length == 0; });
  return ranges;
}

// Part of a long range takes in nothing else, since it is let go when the next part is reached.
bool CanTakeIn(const Piece& piece, const Piece& next, std::int64_t longest) {
  return piece.share_before == 0 && next.range.offset - piece.range.end() <= kWidestGap &&
         next.range.end() - piece.range.offset <= longest;
}

}  // namespace

std::vector<Piece> CutIntoPieces(std::span<const ReadStep> steps, const PieceLimits& limits) {
  std::vector<Piece> pieces;
  for (const Piece& whole : DisjointRanges(steps, limits.end)) {
    const std::int64_t shortest = limits.starts_small && whole.first_step == 0
                                      ? std::min(kSmallStart, limits.longest)
                                      : limits.longest;
    if (!pieces.empty() && CanTakeIn(pieces.back(), whole, shortest)) {
      Piece& last = pieces.back();
      last.range.length = whole.range.end() - last.range.offset;
      last.first_step = std::min(last.first_step, whole.first_step);
      last.last_step = std::max(last.last_step, whole.last_step);
      continue;
    }
    const auto [offset, length] = whole.range;
    for (std::int64_t done = 0; done < length; done += pieces.back().range.length) {
      const std::int64_t size = std::min(std::clamp(done, shortest, limits.longest), length - done);
      pieces.push_back({{offset + done, size},
                        whole.first_step,
                        whole.last_step,
                        static_cast<double>(done) / static_cast<double>(length)});
    }
  }
  return pieces;
}

std::vector<std::size_t> OrderOfNeed(std::span<const Piece> pieces) {
  std::vector<std::size_t> order(pieces.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) {
    return std::pair(pieces[i].first_step, pieces[i].share_before);
  });
  return order;
}

}  // namespace skep
