// Local files whose size is known only once they have been read: pipes, terminals, devices, and
// those of /proc and /sys. The FileSystem interface, which reads by offset, does not suit them.
#pragma once

#include <functional>
#include <string_view>

#include "base/cancellation.h"
#include "fs/confinement.h"
#include "fs/file_system.h"

namespace skep {

// Takes nothing from the file.
bool IsStream(const FileInfo& file);

// Passes on its bytes, in pieces, up to its end. It can be cancelled while it waits for more.
// `confinement` may be null.
void ReadStream(const FileInfo& file, const Confinement* confinement,
                const Cancellation& cancellation,
                const std::function<void(std::string_view)>& consume);

}  // namespace skep
