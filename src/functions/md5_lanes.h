// MD5 (RFC 1321) of several short messages at once. Each step of one digest waits for the last, so
// OpenSSL leaves most of the processor idle; here each message has a lane of the vector registers.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string_view>

namespace skep {

inline constexpr std::size_t kMd5Lanes = 16;
// Four blocks, less the padding. The longest message of a group sets the time for all.
inline constexpr std::size_t kLongestMd5Message = 4 * 64 - 9;

using Md5Sum = std::array<char, 16>;

// The sums of at most kMd5Lanes messages, in their order.
std::array<Md5Sum, kMd5Lanes> Md5OfEach(std::span<const std::string_view> messages);

}  // namespace skep
