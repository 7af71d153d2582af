#include "format/snappy_decoder.h"

#include <snappy.h>

#include <random>
#include <string>
#include <vector>

#include <gtest/gtest.h>

namespace skep {
namespace {

using namespace std::string_view_literals;

// Both buffers are of just the right size, so that a sanitizer sees a step beyond them.
std::optional<std::string> Decoded(std::string_view block, std::size_t room) {
  const std::vector<char> in(block.begin(), block.end());
  std::vector<char> out(room);
  const std::optional<std::size_t> size = DecodeSnappy({in.begin(), in.end()}, out);
  return size ? std::optional(std::string(out.begin(), out.begin() + *size)) : std::nullopt;
}

// Noise, and repeats of every length and distance.
std::string Compressible(std::mt19937& random, std::size_t size) {
  std::string text;
  while (text.size() < size) {
    const std::size_t distance = text.empty() ? 0 : random() % (1U << random() % 13) % text.size();
    for (std::size_t count = random() % (1U << random() % 9); count > 0; --count) {
      text += distance == 0 ? static_cast<char>(random()) : text[text.size() - distance];
    }
  }
  return text;
}

TEST(DecodeSnappy, ReadsWhatTheLibraryWrites) {
  std::mt19937 random(1);
  for (std::size_t round = 0; round < 300; ++round) {
    const std::string text = Compressible(random, round * round);
    std::string block;
    snappy::Compress(text.data(), text.size(), &block);
    ASSERT_EQ(Decoded(block, text.size()), text);
    ASSERT_TRUE(text.empty() || !Decoded(block, text.size() - 1));
  }
}

TEST(DecodeSnappy, JudgesADamagedBlockAsTheLibraryDoes) {
  std::mt19937 random(2);
  for (int round = 0; round < 5000; ++round) {
    const std::string text = Compressible(random, 600);
    std::string block;
    snappy::Compress(text.data(), text.size(), &block);
    block[2 + random() % (block.size() - 2)] = static_cast<char>(random());
    block.resize(block.size() - (round % 10 == 0 ? 1 : 0));
    std::string expected;
    const bool is_sound = snappy::Uncompress(block.data(), block.size(), &expected);
    ASSERT_EQ(Decoded(block, text.size()), is_sound ? std::optional(expected) : std::nullopt);
  }
}

TEST(DecodeSnappy, ReadsFormsThatTheLibraryNeverWrites) {
  EXPECT_EQ(Decoded("\x05\xFC\x01\0\0\0xy\x0B\x02\0\0\0"sv, 5), "xyxyx");
  EXPECT_EQ(Decoded("\0"sv, 0), "");
  EXPECT_FALSE(Decoded("", 0));
  EXPECT_FALSE(Decoded("\x80\x80\x80\x80\x80\0"sv, 9));
  EXPECT_FALSE(Decoded("\x05\0x\x0E\0\0"sv, 5));
  EXPECT_FALSE(Decoded("\x05\0x\x0E\x02\0"sv, 5));
  EXPECT_FALSE(Decoded("\x05\xFC\xFF\xFF\xFF\xFFx"sv, 5));
}

}  // namespace
}  // namespace skep
