// Reads a file's footer once for all its ranges, and forgets it when they have covered the file.
#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <mutex>

#include "format/format.h"

namespace skep {

// Safe to share between threads.
template <class Footer>
class FooterCache {
 public:
  std::shared_ptr<const Footer> Get(InputFile& file, ByteRange range, const auto& read) {
    const std::shared_ptr<Entry> entry = EntryFor(file, range);
    const std::lock_guard lock(entry->mutex);
    if (!entry->footer) {
      entry->footer = read();
    }
    return entry->footer;
  }

 private:
  struct Entry {
    std::int64_t covered = 0;  // Guarded by the cache's mutex.
    std::mutex mutex;
    std::shared_ptr<const Footer> footer;
  };

  std::shared_ptr<Entry> EntryFor(const InputFile& file, ByteRange range) {
    const std::lock_guard lock(mutex_);
    const auto [place, added] = entries_.try_emplace({file.path(), file.size()});
    if (added) {
      place->second = std::make_shared<Entry>();
    }
    std::shared_ptr<Entry> entry = place->second;
    entry->covered += std::min(range.length, file.size());
    if (entry->covered >= file.size()) {
      entries_.erase(place);
    }
    return entry;
  }

  std::mutex mutex_;
  std::map<std::pair<std::string, std::int64_t>, std::shared_ptr<Entry>> entries_;
};

}  // namespace skep
