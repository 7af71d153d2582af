#include "format/checksum.h"

#include <libdeflate.h>

#include <cstring>

#include <fmt/format.h>

#include "skep/error.h"

namespace skep {

std::uint32_t Crc32(std::string_view bytes, std::uint32_t so_far) {
  // Given a null pointer, the library would start afresh.
  return bytes.empty() ? so_far : libdeflate_crc32(so_far, bytes.data(), bytes.size());
}

void AppendWord(std::string& out, std::uint32_t word) {
  out.append(reinterpret_cast<const char*>(&word), kWordSize);
}

std::uint32_t WordAt(std::string_view words, std::size_t index) {
  Check(index < words.size() / kWordSize, "a stored word is read only where there is one");
  std::uint32_t word = 0;
  std::memcpy(&word, &words[index * kWordSize], kWordSize);
  return word;
}

void ThrowChecksumMismatch(const std::string& path, std::string_view part) {
  throw Error(ErrorCode::kCorruptFile,
              fmt::format("{} is damaged: {} does not match its checksum", path, part),
              "Restore the file, or move it out of the table's directory. skep doctor --verify "
              "finds all the damaged files.");
}

}  // namespace skep
