#include "fs/pieces.h"

#include <gtest/gtest.h>

#include "base/transformed.h"

namespace skep {
namespace {

using Spans = std::vector<std::pair<std::int64_t, std::int64_t>>;

constexpr std::int64_t kMegabyte = 1 << 20;

// The start and end of each piece, in the order of need.
Spans Cut(const std::vector<ReadStep>& steps, bool starts_small = false) {
  const std::vector<Piece> pieces =
      CutIntoPieces(steps, {100 * kMegabyte, kMegabyte, starts_small});
  return Transformed(OrderOfNeed(pieces), [&](std::size_t i) {
    return std::pair(pieces[i].range.offset, pieces[i].range.end());
  });
}

TEST(PiecesTest, NearRangesShareARequestAndFarOnesDoNot) {
  EXPECT_EQ(Cut({{{5000, 10}, {0, 100}}, {{6000, 10}, {500'000, 10}}}),
            (Spans{{0, 6010}, {500'000, 500'010}}));
}

TEST(PiecesTest, LongRangesOfAStepAreFetchedSideBySideAndBeforeTheNextStep) {
  constexpr std::int64_t kM = kMegabyte;
  EXPECT_EQ(
      Cut({{{20 * kM, 2 * kM}, {30 * kM, 2 * kM}}, {{0, 1}}}),
      (Spans{
          {20 * kM, 21 * kM}, {30 * kM, 31 * kM}, {21 * kM, 22 * kM}, {31 * kM, 32 * kM}, {0, 1}}));
}

TEST(PiecesTest, ASmallStartDoubles) {
  constexpr std::int64_t kQ = kMegabyte / 4;
  EXPECT_EQ(Cut({{{0, 8 * kQ}}}, /*starts_small=*/true),
            (Spans{{0, kQ}, {kQ, 2 * kQ}, {2 * kQ, 4 * kQ}, {4 * kQ, 8 * kQ}}));
}

TEST(PiecesTest, TheRangesOfADamagedFileStayInsideItAndApart) {
  constexpr std::int64_t kEnd = 100 * kMegabyte;
  EXPECT_EQ(Cut({}), Spans());
  EXPECT_EQ(Cut({{{-5, 10}, {7, -1}, {7, 0}, {kEnd, 1}, {INT64_MAX, INT64_MAX}}}), Spans());
  EXPECT_EQ(Cut({{{kEnd - 9, INT64_MAX}, {kEnd - 9, 3}}, {{kEnd - 4, INT64_MAX}}}),
            (Spans{{kEnd - 9, kEnd}}));
}

}  // namespace
}  // namespace skep
