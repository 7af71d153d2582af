#include "server/hiveserver/page_spool.h"

#include <unistd.h>

#include <cerrno>

#include "settings/resources.h"

namespace skep::server::hiveserver {
namespace {

constexpr std::int64_t kSpoolMemoryBytes = 256 << 10;

// `transfer` is pread or pwrite.
template <class Transfer>
void TransferPage(Transfer transfer, int descriptor, std::string& page, std::int64_t offset) {
  for (std::size_t done = 0; done < page.size();) {
    const ssize_t count = transfer(descriptor, &page[done], page.size() - done,
                                   offset + static_cast<std::int64_t>(done));
    if (count > 0) {
      done += static_cast<std::size_t>(count);
    } else if (count == 0 || errno != EINTR) {
      ThrowIoError("keep a query's rows in", SpillDirectory());
    }
  }
}

}  // namespace

void PageSpool::Append(std::string page) {
  const auto size = static_cast<std::int64_t>(page.size());
  Page entry{bytes_, page.size()};
  if (bytes_ + size <= kSpoolMemoryBytes) {
    entry.content = std::move(page);
  } else {
    if (!file_) {
      file_ = OpenSpillFile();
    }
    TransferPage(pwrite, file_->get(), page, bytes_);
  }
  pages_.push_back(std::move(entry));
  bytes_ += size;
}

std::string PageSpool::Read(std::size_t index) const {
  const Page& entry = pages_.at(index);
  if (!entry.content.empty()) {
    return entry.content;
  }
  std::string page(entry.size, '\0');
  TransferPage(pread, file_->get(), page, entry.offset);
  return page;
}

}  // namespace skep::server::hiveserver
