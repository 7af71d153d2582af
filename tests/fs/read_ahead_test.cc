#include "fs/read_ahead.h"

#include <condition_variable>
#include <cstring>
#include <mutex>
#include <random>

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "fs/ranged_file.h"
#include "fs/requests.h"
#include "settings/resources.h"

namespace skep {
namespace {

constexpr std::int64_t kMiB = 1 << 20;

// Of every file: a mark at the start of each kilobyte, and zeros between.
void FillFrom(std::int64_t offset, std::span<char> buffer) {
  std::memset(buffer.data(), 0, buffer.size());
  for (std::int64_t at = -offset & 1023; at < std::ssize(buffer); at += 1024) {
    buffer[at] = static_cast<char>(1 + (offset + at) / 1024 % 251);
  }
}

// A store in which every path is a file of one size.
class Store final : public FileSystem {
 public:
  explicit Store(const Settings& settings) : settings_(settings) {}

  std::unique_ptr<InputFile> Open(const std::string& path) override {
    std::string tail(std::min(size, kTailBytes), '\0');
    Get(path, size - std::ssize(tail), tail);
    return MakeRangedFile(path, size, std::move(tail), std::bind_front(&Store::Get, this, path));
  }

  std::optional<FileInfo> Stat(const std::string& /*path*/) override { std::abort(); }
  std::optional<Listing> List(const std::string& /*path*/) override { std::abort(); }
  std::optional<std::string> AccessRules(const std::string& /*path*/) override { std::abort(); }
  std::unique_ptr<OutputFile> Create(const std::string& /*path*/) override { std::abort(); }
  void Copy(const std::string& /*from*/, const std::string& /*to*/) override { std::abort(); }
  void MakeDirectory(const std::string& /*path*/) override { std::abort(); }
  void Rename(const std::string& /*from*/, const std::string& /*to*/) override { std::abort(); }
  void SyncDirectory(const std::string& /*path*/) override { std::abort(); }
  void Remove(const std::string& /*path*/) override { std::abort(); }
  void RemoveIfEmpty(const std::string& /*path*/) override { std::abort(); }

  std::int64_t size = 0;
  std::function<int(const std::string&, std::int64_t)> status_of = [](const auto&, const auto&) {
    return 200;
  };
  std::atomic<std::int64_t> requests = 0;
  std::atomic<std::int64_t> bytes = 0;

 private:
  void Get(const std::string& path, std::int64_t offset, std::span<char> buffer) {
    const Reply reply = SendWithRetries(settings_, [&](int /*earlier*/) {
      ++requests;
      return Reply{status_of(path, offset)};
    });
    if (!reply.ok()) {
      throw RequestError("read", path, reply, "");
    }
    bytes += std::ssize(buffer);
    FillFrom(offset, buffer);
  }

  const Settings& settings_;
};

// Holds each request for a while, until so many have been under way at once.
class Gate {
 public:
  explicit Gate(int wanted) : wanted_(wanted) {}

  int Pass() {
    std::unique_lock lock(mutex_);
    most_ = std::max(most_, ++waiting_);
    opened_.notify_all();
    opened_.wait_for(lock, std::chrono::milliseconds(300), [&] { return most_ >= wanted_; });
    --waiting_;
    return 200;
  }

  int most() const { return most_; }

 private:
  const int wanted_;
  std::mutex mutex_;
  std::condition_variable opened_;
  int waiting_ = 0;
  int most_ = 0;
};

class ReadAheadTest : public testing::Test {
 protected:
  ReadAheadTest() {
    settings_.Set("skep.threads", "1");
    settings_.Set("skep.memory.limit", "1g");
  }

  void TearDown() override {
    ahead_.Stop();
    EXPECT_EQ(held_, 0);
  }

  static std::string PathOf(int file) { return fmt::format("s3://bucket/{}", file); }

  void Expect(int files, std::int64_t size, const std::vector<ReadStep>& steps) {
    store_.size = size;
    for (int file = 0; file < files; ++file) {
      ahead_.Expect({PathOf(file), size}, 0, [steps](const auto&, const auto&) { return steps; });
    }
  }

  void Read(InputFile& file, std::int64_t offset, std::int64_t length) {
    std::string bytes(length, '\1');
    std::string expected = bytes;
    file.ReadAt(offset, bytes);
    FillFrom(offset, expected);
    EXPECT_TRUE(bytes == expected) << offset << " + " << length;
    EXPECT_LE(held_, MemoryLimit(settings_) / 4);
  }

  // As a columnar reader does: a little of each range in turn.
  void ReadSteps(int file, const std::vector<ReadStep>& steps) {
    constexpr std::int64_t kBlock = 100'000;
    const std::unique_ptr<InputFile> input = ahead_.Open(PathOf(file));
    for (const ReadStep& step : steps) {
      for (std::int64_t done = 0; done < step[0].length; done += kBlock) {
        for (const ByteRange& range : step) {
          Read(*input, range.offset + done, std::min(kBlock, range.length - done));
        }
      }
    }
  }

  Settings settings_;
  Store store_{settings_};
  Cancellation cancellation_;
  std::atomic<std::int64_t> held_ = 0;
  ReadAhead ahead_{store_, settings_, cancellation_, held_};
};

TEST_F(ReadAheadTest, OneThreadKeepsManySmallFilesInFlightWithARequestForEach) {
  Gate gate(24);
  store_.status_of = [&](const auto&, const auto&) { return gate.Pass(); };
  const std::vector<ReadStep> whole = {{{0, 1000}}};
  Expect(100, 1000, whole);
  for (int file = 0; file < 100; ++file) {
    ReadSteps(file, whole);
  }
  EXPECT_GE(gate.most(), 24);
  EXPECT_EQ(store_.requests, 100);
}

TEST_F(ReadAheadTest, OneLargeFileHasManyPiecesInFlightAndOnlyTheWantedOnes) {
  Gate gate(24);
  store_.status_of = [&](const auto&, const auto&) { return gate.Pass(); };
  std::vector<ReadStep> stripes;
  for (std::int64_t start = 0; start < 1000 * kMiB; start += 50 * kMiB) {
    stripes.push_back({{start, 4 * kMiB}, {start + 20 * kMiB, 4 * kMiB}});
  }
  Expect(1, 1000 * kMiB, stripes);
  ReadSteps(0, stripes);
  EXPECT_GE(gate.most(), 24);
  EXPECT_EQ(store_.bytes, 160 * kMiB + kTailBytes);
}

TEST_F(ReadAheadTest, AReaderThatStopsAtOnceHasFetchedLittle) {
  Expect(100, 100 * kMiB, {{{0, 100 * kMiB}}});
  Read(*ahead_.Open(PathOf(0)), 0, 1000);
  ahead_.Stop();
  EXPECT_LT(store_.bytes, 5 * kMiB);
}

TEST_F(ReadAheadTest, StepsLargerThanTheBudgetAreReadWithinIt) {
  settings_.Set("skep.memory.limit", "32m");
  const std::vector<ReadStep> stripe = {{{0, 10 * kMiB}, {10 * kMiB, 10 * kMiB}}};
  Expect(6, 20 * kMiB, stripe);
  for (int file = 0; file < 6; ++file) {
    ReadSteps(file, stripe);
  }
  EXPECT_EQ(store_.bytes, 120 * kMiB);
}

TEST_F(ReadAheadTest, AnotherScanThatHoldsTheWholeBudgetStopsNobody) {
  const std::vector<ReadStep> whole = {{{0, 3 * kMiB}}};
  Expect(3, 3 * kMiB, whole);
  held_ += 1024 * kMiB;
  for (int file = 0; file < 3; ++file) {
    std::string bytes(3 * kMiB, '\0');
    ahead_.Open(PathOf(file))->ReadAt(0, bytes);
  }
  held_ -= 1024 * kMiB;
  EXPECT_EQ(store_.bytes, 9 * kMiB);
}

TEST_F(ReadAheadTest, ReadsThatIgnoreThePlanStillGiveTheFilesBytes) {
  constexpr std::int64_t kSize = 12 * kMiB;
  Expect(8, kSize, {{{0, 3 * kMiB}, {4 * kMiB, 500}}, {{6 * kMiB, 9 * kMiB}}});
  ParallelFor(9, 3, [&](std::size_t number) {
    std::mt19937_64 random(testing::UnitTest::GetInstance()->random_seed() + number);
    const auto file = ahead_.Open(PathOf(8 - static_cast<int>(number)));
    for (int i = 0; i < 100; ++i) {
      const auto length = static_cast<std::int64_t>(random() % (1U << (random() % 23)));
      Read(*file, static_cast<std::int64_t>(random() % (kSize - length + 1)), length);
    }
    EXPECT_THROW(Read(*file, kSize - 1, 2), Error);
  });
}

TEST_F(ReadAheadTest, ReadersOfOneFileShareItsOpeningAndKeepWhatTheirPlannersRead) {
  store_.size = 10 * kMiB;
  for (const std::int64_t start : {std::int64_t{0}, 5 * kMiB}) {
    ahead_.Expect({PathOf(0), store_.size}, start, [&, start](auto file, const FetchNow& fetch) {
      fetch({{start, 100}});
      Read(*file, start, 100);
      return std::vector<ReadStep>();
    });
  }
  Read(*ahead_.Open(PathOf(0), 0), 0, 100);
  Read(*ahead_.Open(PathOf(0), 5 * kMiB), 5 * kMiB, 100);
  EXPECT_EQ(store_.requests, 3);
  EXPECT_EQ(store_.bytes, kTailBytes + 200);
}

TEST_F(ReadAheadTest, AFailureAheadReachesOnlyTheReaderOfThatFileAndNamesIt) {
  store_.status_of = [](const std::string& path, std::int64_t offset) {
    return path == PathOf(1) || (path == PathOf(2) && offset == 0) ? 403 : 200;
  };
  const std::vector<ReadStep> whole = {{{0, kMiB}}};
  Expect(4, kMiB, whole);
  ReadSteps(0, whole);
  for (const int file : {1, 2}) {
    try {
      ReadSteps(file, whole);
      ADD_FAILURE();
    } catch (const Error& error) {
      EXPECT_NE(std::string(error.what()).find(PathOf(file)), std::string::npos);
    }
  }
  ReadSteps(3, whole);
}

TEST_F(ReadAheadTest, DamageThatAPlannerMeetsIsLeftToTheReader) {
  store_.size = kMiB;
  ahead_.Expect({PathOf(0), kMiB}, 0, [](const auto&, const auto&) -> std::vector<ReadStep> {
    throw Error(ErrorCode::kCorruptFile, "damaged");
  });
  ReadSteps(0, {{{0, kMiB}}});
}

TEST_F(ReadAheadTest, CancellingEndsTheRetriesOfAStoreThatIsBusy) {
  settings_.Set("skep.storage.attempts", "10000");
  store_.status_of = [&](const auto&, const auto&) {
    if (store_.requests > 6) {
      cancellation_.Request();
    }
    return 503;
  };
  Expect(50, kMiB, {});
  try {
    ahead_.Open(PathOf(0));
    ADD_FAILURE();
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), ErrorCode::kCancelled);
  }
  ahead_.Stop();
  EXPECT_LT(store_.requests, 100);
}

}  // namespace
}  // namespace skep
