#include "functions/md5_lanes.h"

#include <cmath>
#include <cstdint>
#include <cstring>

#include "base/target_clones.h"

namespace skep {
namespace {

constexpr std::size_t kMd5BlockSize = 64;
constexpr int kMd5Steps = 64;

// Two of these make up the lanes, so that one half can work while the other waits.
using HalfOfLanes [[gnu::vector_size(kMd5Lanes * 2)]] = std::uint32_t;
using WordOfEach = std::array<std::uint32_t, kMd5Lanes>;

const std::array<std::uint32_t, kMd5Steps>& Md5Sines() {
  static const auto kSines = [] {
    std::array<std::uint32_t, kMd5Steps> sines{};
    for (int step = 0; step < kMd5Steps; ++step) {
      sines[step] = static_cast<std::uint32_t>(std::abs(std::sin(step + 1.0)) * 0x1p32);
    }
    return sines;
  }();
  return kSines;
}

SKEP_ALSO_FOR_AVX2 void AddMd5Block(std::array<WordOfEach, 4>& state,
                                    const std::array<WordOfEach, 16>& block,
                                    const std::array<std::uint32_t, kMd5Steps>& sines) {
  constexpr int kRotations[4][4] = {
      {7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}};
  constexpr int kFirstWords[] = {0, 1, 5, 0};
  constexpr int kWordStrides[] = {1, 5, 3, 7};
  HalfOfLanes words[4][2];
  std::memcpy(words, state.data(), sizeof words);
#pragma GCC unroll 64
  for (int step = 0; step < kMd5Steps; ++step) {
    const int round = step / 16;
    const int rotation = kRotations[round][step % 4];
    const WordOfEach& input = block[(kFirstWords[round] + kWordStrides[round] * step) % 16];
#pragma GCC unroll 2
    for (int half = 0; half < 2; ++half) {
      const HalfOfLanes b = words[(1 - step) & 3][half];
      const HalfOfLanes c = words[(2 - step) & 3][half];
      const HalfOfLanes d = words[(3 - step) & 3][half];
      HalfOfLanes sum;
      std::memcpy(&sum, input.data() + half * kMd5Lanes / 2, sizeof sum);
      sum += words[-step & 3][half] + sines[step];
      sum += round == 0   ? (b & c) | (~b & d)
             : round == 1 ? (b & d) | (c & ~d)
             : round == 2 ? b ^ c ^ d
                          : c ^ (b | ~d);
      words[-step & 3][half] = b + (sum << rotation | sum >> (32 - rotation));
    }
  }
  for (int word = 0; word < 4; ++word) {
    for (std::size_t lane = 0; lane < kMd5Lanes; ++lane) {
      state[word][lane] += words[word][lane / (kMd5Lanes / 2)][lane % (kMd5Lanes / 2)];
    }
  }
}

std::size_t Md5BlockCount(std::string_view message) {
  return (message.size() + sizeof(std::uint64_t)) / kMd5BlockSize + 1;
}

// One block of the message, which is followed by a 1 bit, zeros, and its length in bits.
void CopyMd5Block(std::string_view message, std::size_t number, char (&block)[kMd5BlockSize]) {
  std::memset(block, 0, sizeof block);
  if (const std::size_t start = number * kMd5BlockSize; start <= message.size()) {
    if (const std::size_t size = message.copy(block, sizeof block, start); size < sizeof block) {
      block[size] = '\x80';
    }
  }
  if (number + 1 == Md5BlockCount(message)) {
    const std::uint64_t bits = message.size() * 8;
    std::memcpy(block + sizeof block - sizeof bits, &bits, sizeof bits);
  }
}

}  // namespace

std::array<Md5Sum, kMd5Lanes> Md5OfEach(std::span<const std::string_view> messages) {
  constexpr std::uint32_t kStart[] = {0x67452301, 0xEFCDAB89, 0x98BADCFE, 0x10325476};
  std::array<WordOfEach, 4> state{};
  for (std::size_t word = 0; word < state.size(); ++word) {
    state[word].fill(kStart[word]);
  }
  std::array<Md5Sum, kMd5Lanes> sums{};
  char bytes[kMd5Lanes][kMd5BlockSize] = {};
  for (std::size_t number = 0, unfinished = messages.size(); unfinished > 0; ++number) {
    for (std::size_t lane = 0; lane < messages.size(); ++lane) {
      CopyMd5Block(messages[lane], number, bytes[lane]);
    }
    std::array<WordOfEach, 16> block;
    for (std::size_t lane = 0; lane < kMd5Lanes; ++lane) {
#pragma GCC unroll 16
      for (std::size_t word = 0; word < block.size(); ++word) {
        std::memcpy(&block[word][lane], bytes[lane] + 4 * word, 4);
      }
    }
    AddMd5Block(state, block, Md5Sines());
    for (std::size_t lane = 0; lane < messages.size(); ++lane) {
      if (number + 1 == Md5BlockCount(messages[lane])) {
        for (std::size_t word = 0; word < state.size(); ++word) {
          std::memcpy(sums[lane].data() + 4 * word, &state[word][lane], 4);
        }
        --unfinished;
      }
    }
  }
  return sums;
}

}  // namespace skep
