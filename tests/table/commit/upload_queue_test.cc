#include "table/commit/upload_queue.h"

#include <atomic>
#include <latch>

#include <gtest/gtest.h>

#include "settings/settings.h"
#include "skep/error.h"

namespace skep {
namespace {

TEST(UploadQueueTest, JobsOverlapEachOtherAndTheirWriter) {
  const Settings settings;
  std::latch all_under_way(25);
  UploadQueue queue(settings);
  for (int i = 0; i < 24; ++i) {
    queue.Add(1000, [&] { all_under_way.arrive_and_wait(); });
  }
  all_under_way.arrive_and_wait();
  queue.Wait();
}

TEST(UploadQueueTest, AWriterWaitsWhileTooMuchIsUnsent) {
  constexpr int kFileBytes = 6 << 20;
  Settings settings;
  settings.Set("skep.memory.limit", "256m");  // A sixteenth has room for two files.
  std::atomic<int> sent = 0;
  UploadQueue queue(settings);
  for (int added = 1; added <= 200; ++added) {
    queue.Add(kFileBytes, [&] { ++sent; });
    EXPECT_LE(added - sent, 2);
  }
  queue.Add(1 << 30, [&] { ++sent; });
  queue.Wait();
  EXPECT_EQ(sent, 201);
}

TEST(UploadQueueTest, AFailureIsFinal) {
  const Settings settings;
  UploadQueue queue(settings);
  queue.Add(1, [] { throw Error(ErrorCode::kIo, "refused"); });
  EXPECT_THROW(queue.Wait(), Error);
  EXPECT_THROW(queue.Add(1, [] { ADD_FAILURE(); }), Error);
  EXPECT_THROW(queue.Wait(), Error);
}

}  // namespace
}  // namespace skep
