// Writing an object in parts, a few at a time and in bounded memory.
#pragma once

#include <functional>

#include "fs/file_system.h"
#include "fs/object_store.h"

namespace skep {

struct UploadEvents {
  std::function<void()> starting;  // Nothing has been sent yet.
  // Close calls one of these two: with an upload that only needs completing, or else with the
  // content of a file too small to have started one.
  std::function<void(Upload)> uploaded;
  std::function<void(std::string)> closed_small;
};

// A file that is destroyed without Close tries to abort its upload, unless the store has failed it.
std::unique_ptr<OutputFile> MakeUploadingFile(ObjectStore& store, std::string path,
                                              Encryption at_least, UploadEvents events);

}  // namespace skep
