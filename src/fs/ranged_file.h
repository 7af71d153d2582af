// A file whose every read costs a round trip. Small reads that lie near each other share one
// request, reading on in order earns longer ones, and a long one is fetched in concurrent pieces.
#pragma once

#include <functional>

#include "fs/file_system.h"

namespace skep {

// Fills the buffer from an offset, with one request. Called from several threads.
using FetchRange = std::function<void(std::int64_t, std::span<char>)>;

// `tail` is the end of the file, as much of it as is known already.
std::unique_ptr<InputFile> MakeRangedFile(std::string path, std::int64_t size, std::string tail,
                                          FetchRange fetch);

// Throws as ReadAt must if the file ends before those bytes do.
void RequireInside(const InputFile& file, std::int64_t offset, std::size_t length);

// Worth fetching on opening: it holds a footer, or the whole of a small file.
inline constexpr std::int64_t kTailBytes = 256 << 10;

}  // namespace skep
