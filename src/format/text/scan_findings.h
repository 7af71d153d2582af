// What all the readers of one scan found odd in their text.
#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <utility>

#include "format/text/inspector.h"

namespace skep::text {

// Safe to share between threads.
class ScanFindings {
 public:
  // Both must outlive it.
  ScanFindings(const FileSchema& schema, const Dialect& dialect)
      : schema_(schema), dialect_(dialect) {}

  void Add(const Findings& findings);
  // For a range that has been read to its end, and has others after it.
  void AddLineCount(const std::string& path, ByteRange range, std::int64_t lines);
  void Report(Warnings& warnings) const;

  // Throws if the read is lossless or strict, and the inspector has found a reason to fail it.
  // `count_earlier` gives the lines before the inspector's range, and is called only then.
  void Enforce(const Inspector& inspector, const std::string& path,
               const std::function<std::int64_t()>& count_earlier) const;

  std::int64_t LineNumber(std::int64_t row_in_file) const {
    return dialect_.header_lines + row_in_file + 1;
  }

 private:
  struct CountedRange {
    std::int64_t offset;
    std::int64_t lines;
  };

  std::optional<std::int64_t> LinesBefore(const std::string& path, std::int64_t offset) const;

  const FileSchema& schema_;
  const Dialect& dialect_;
  mutable std::mutex mutex_;
  Findings findings_;
  std::map<std::pair<std::string, std::int64_t>, CountedRange> ranges_;  // By path and end.
};

}  // namespace skep::text
