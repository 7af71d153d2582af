// Writing an object in parts, a few at a time and in bounded memory.
#pragma once

#include <functional>

#include "fs/file_system.h"
#include "fs/object_store.h"

namespace skep {

struct UploadEvents {
  std::function<void()> starting;  // Nothing has been sent yet.
  // Close calls one of these two: with the size of the parts that are under way, and a function
  // that waits for them and gives the upload to complete; or else with the content of a file too
  // small to have started one.
  std::function<void(std::size_t, std::function<Upload()>)> closed_large;
  std::function<void(std::string)> closed_small;
};

// A file that is destroyed without Close tries to abort its upload, unless the store has failed it.
std::unique_ptr<OutputFile> MakeUploadingFile(ObjectStore& store, std::string path,
                                              Encryption at_least, UploadEvents events);

}  // namespace skep
