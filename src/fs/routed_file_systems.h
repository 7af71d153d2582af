// The file systems behind MakeFileSystem. Each reads the settings anew for every call.
#pragma once

#include "fs/file_system.h"

namespace skep {

std::unique_ptr<FileSystem> MakeLocalFileSystem(const Settings& settings);
std::unique_ptr<FileSystem> MakeS3FileSystem(const Settings& settings);
std::unique_ptr<FileSystem> MakeWebHdfsFileSystem(const Settings& settings);

}  // namespace skep
