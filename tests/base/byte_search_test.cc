#include "base/byte_search.h"

#include <random>
#include <string>
#include <vector>

#include <gtest/gtest.h>

namespace skep {
namespace {

// In an allocation of its own size, so that a sanitizer sees a read beyond it.
std::vector<char> RandomBytes(std::mt19937& random, std::size_t size) {
  constexpr char kAlphabet[] = {'a', 'a', 'b', '\0', '\xE9'};
  std::vector<char> bytes(size);
  for (char& byte : bytes) {
    byte = kAlphabet[random() % std::size(kAlphabet)];
  }
  return bytes;
}

TEST(ByteSearch, FindsWhatTheStandardLibraryDoes) {
  std::mt19937 random(1);
  for (std::size_t round = 0; round < 2000; ++round) {
    const std::vector<char> bytes = RandomBytes(random, round % 53);
    const std::vector<char> other = RandomBytes(random, round % 5);
    const std::string_view text(bytes.begin(), bytes.end());
    const std::string_view wanted = round % 3 == 0 ? text.substr(text.size() / 2)
                                                   : std::string_view(other.begin(), other.end());
    for (std::size_t from = 0; from <= text.size() + 1; ++from) {
      ASSERT_EQ(FindText(text, wanted, from), text.find(wanted, from));
      ASSERT_EQ(FindByte(text, '\0', from), text.find('\0', from));
      ASSERT_EQ(FindByte(text, '\xE9', from), text.find('\xE9', from));
    }
  }
}

TEST(ByteSearch, SeesADifferenceAtAnyPlace) {
  for (std::size_t size = 0; size < 20; ++size) {
    const std::string text(size, 'x');
    EXPECT_TRUE(SameText(text, std::string(size, 'x')));
    EXPECT_FALSE(SameText(text, text + 'x'));
    for (std::size_t place = 0; place < size; ++place) {
      EXPECT_FALSE(SameText(text, std::string(text).replace(place, 1, "y")));
    }
  }
}

}  // namespace
}  // namespace skep
