#include "table/scan/open_ahead.h"

#include <algorithm>

#include "fs/paths.h"

namespace skep {

void OpenAhead::Expect(const std::string& path) {
  if (IsRemote(path)) {
    const std::scoped_lock lock(mutex_);
    expected_.push_back(path);
  }
}

std::unique_ptr<InputFile> OpenAhead::Open(const std::string& path) {
  if (!IsRemote(path)) {
    return fs_.Open(path);
  }
  // The lead grows from little, for the sake of a query that its first file satisfies.
  constexpr std::size_t kLongestLead = 24;
  std::unique_lock lock(mutex_);
  const std::size_t lead = std::min(4 * ++asked_, kLongestLead);
  while (opening_.size() < lead && next_ < expected_.size()) {
    const std::string& later = expected_[next_++];
    opening_.emplace(later,
                     std::async(std::launch::async, [this, later] { return fs_.Open(later); }));
  }
  auto opening = opening_.extract(path);
  lock.unlock();
  return opening ? opening.mapped().get() : fs_.Open(path);
}

}  // namespace skep
