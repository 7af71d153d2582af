// The locks that statements take, and which of them exclude each other.
#pragma once

#include <string>

#include "model/table.h"

namespace skep {

// The numbers are stored.
enum class LockMode {
  kRead = 0,       // Held while a query reads a plain table.
  kAppend = 1,     // Held for the whole of a write that others may run beside.
  kOverwrite = 2,  // Held for the whole of a write that would lose what others added meanwhile.
  kPublish = 3,    // Held by a writer for the moment that it moves files into place.
  kExclusive = 4,  // Held to create, alter or drop.
  kSnapshot = 5,   // Held while a query or a compaction reads a transactional table.
  // Other engines cannot tell a compaction's output that is whole from one that is still appearing.
  kListing = 6,  // Held while a client of the metastore server reads a transactional table.
  kReveal = 7,   // Held by a compaction while such output appears. Nobody queues behind it.
  // Files that only earlier versions need are moved and erased without regard to other readers.
  kPast = 8,  // Held while a query reads an earlier version.
  kTidy = 9,  // Held while such files are moved or given up.
};

struct Lock {
  LockMode mode;
  TableName table;        // With no table name, the whole database.
  std::string partition;  // A canonical name, which covers all below it. Empty for the table.

  bool IsForReading() const {
    return mode == LockMode::kRead || mode == LockMode::kSnapshot || mode == LockMode::kListing ||
           mode == LockMode::kPast;
  }
  std::string Describe() const;
};

bool Conflict(const Lock& left, const Lock& right);

}  // namespace skep
