// A statement's new files, before they appear.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace skep {

// Where they are going. An object store must know that before their first byte.
struct FilePlace {
  std::string directory;
  std::string home;         // As for Publication::Stage.
  bool is_private = false;  // The directory is new, and no other statement will put files in it.
  bool has_unique_names = false;  // Or else: no other statement will choose the same names.
};

// Durable, and still hidden.
struct StagedFile {
  std::string path;
  std::string name;  // What it should be called, if that is free.
  std::int64_t bytes = 0;
  std::optional<std::int64_t> rows;
  std::string directory;  // Where it belongs inside its partition's. Empty for most.
};

}  // namespace skep
