#include "fs/streams.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "fs/file_descriptor.h"
#include "fs/paths.h"

namespace skep {

bool IsStream(const FileInfo& file) {
  struct stat status = {};
  if (file.is_directory || IsRemote(file.path) || stat(file.path.c_str(), &status) != 0) {
    return false;
  }
  if (!S_ISREG(status.st_mode)) {
    return true;
  }
  if (status.st_blocks > 0) {
    return false;
  }
  // The kernel's files take no blocks, and claim a size of 0 or of a page whatever they hold.
  const FileDescriptor probe(file.path, O_RDONLY | O_NONBLOCK, "open");
  const auto has_byte_at = [&](off_t offset) {
    char byte = 0;
    return pread(probe.get(), &byte, 1, offset) != 0;
  };
  return has_byte_at(status.st_size) || (status.st_size > 0 && !has_byte_at(status.st_size - 1));
}

void ReadStream(const FileInfo& file, const Confinement* confinement,
                const Cancellation& cancellation,
                const std::function<void(std::string_view)>& consume) {
  constexpr int kPatienceMillis = 100;
  if (confinement != nullptr) {
    confinement->Require(file.path);
  }
  const FileDescriptor stream(file.path, O_RDONLY | O_NONBLOCK | O_NOCTTY, "open");
  std::string buffer(std::size_t{1} << 20, '\0');
  // A named pipe that no writer has opened yet reads as ended, but does not poll as ready.
  for (bool has_begun = false;;) {
    cancellation.ThrowIfRequested();
    const ssize_t count = read(stream.get(), buffer.data(), buffer.size());
    if (count > 0) {
      has_begun = true;
      consume({buffer.data(), static_cast<std::size_t>(count)});
    } else if (count == 0 && has_begun) {
      return;
    } else if (count < 0 && errno != EAGAIN && errno != EINTR) {
      ThrowIoError("read", file.path);
    } else {
      pollfd request{.fd = stream.get(), .events = POLLIN};
      has_begun = poll(&request, 1, kPatienceMillis) > 0 || has_begun || count < 0;
    }
  }
}

}  // namespace skep
