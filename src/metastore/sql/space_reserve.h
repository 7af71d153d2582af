// Disk space that is set aside beside a SQLite metastore, in a file that holds nothing.
//
// Deleting a table takes a little space before it frees any, and so does ending a transaction. On a
// full disk they borrow this. It is only a help, so failures to keep it are not reported.
#pragma once

#include <cstdint>
#include <string>

namespace skep {

class SpaceReserve {
 public:
  explicit SpaceReserve(std::string database)
      : database_(std::move(database)), path_(database_ + "-reserve") {}

  // Makes it up to its size, but only if space is plentiful: another process may have borrowed it.
  void TopUp() const;
  // False if the disk is not full, or there is nothing to release.
  bool ReleaseIfDiskIsFull() const;
  // Takes back as much as there is room for.
  void Refill() const;

 private:
  std::int64_t WantedSize() const;
  bool HasRoomFor(std::int64_t bytes) const;

  const std::string database_;
  const std::string path_;
};

}  // namespace skep
