// The checksum that ORC and Parquet files carry, and the error for one that does not match.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace skep {

// The CRC-32 of gzip and Parquet. `so_far` is that of the bytes which come before these.
std::uint32_t Crc32(std::string_view bytes, std::uint32_t so_far = 0);

// Checksums and the sizes beside them are stored as four bytes, little-endian.
inline constexpr std::size_t kWordSize = 4;
void AppendWord(std::string& out, std::uint32_t word);
std::uint32_t WordAt(std::string_view words, std::size_t index);

// `part` is the subject of "does not match its checksum".
[[noreturn]] void ThrowChecksumMismatch(const std::string& path, std::string_view part);

}  // namespace skep
