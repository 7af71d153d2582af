// A statement asks for its table many times, and parsing the record takes longer than finding it.
#pragma once

#include <mutex>
#include <string>

#include "metastore/records.h"

namespace skep {

// Remembers the last record that it loaded. Safe to share between threads.
template <class T>
class RecordCache {
 public:
  T Load(const Records& records, const std::string& record) {
    const std::scoped_lock lock(mutex_);
    if (record != record_) {
      value_ = records.Load<T>(record);
      record_ = record;
    }
    return value_;
  }

 private:
  std::mutex mutex_;
  std::string record_ = "{}";
  T value_;
};

}  // namespace skep
