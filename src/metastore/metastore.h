// One session's connection to a metastore.
#pragma once

#include <memory>
#include <string>

#include "metastore/catalog.h"
#include "metastore/transactions.h"

namespace skep {

class ClientTransactions;
class Patience;
class SpaceLoan;

class Metastore {
 public:
  virtual ~Metastore() = default;

  virtual Catalog& catalog() = 0;
  virtual Transactions& transactions() = 0;
  // Null if it is not Skep's own, and so cannot be served to other engines.
  virtual ClientTransactions* clients() { return nullptr; }
  // Null unless it is Skep's own, whose writers take turns.
  virtual Patience* patience() { return nullptr; }
  // For a statement that frees space. If the disk is full, makes room for it until the result is
  // dropped.
  virtual std::shared_ptr<SpaceLoan> BorrowSpace() { return nullptr; }
};

struct WarehouseAddress {
  std::string location;
  // A postgresql: URL, which may hold a password and so is never shown; a thrift: URL; the
  // absolute path of a SQLite file; or empty for SQLite under <location>/.skep.
  std::string metastore;
};

// From an absolute location, and the metastore as users name it. Throws if Skep has no such kind.
// A Hive metastore is asked where its warehouse is.
WarehouseAddress ResolveWarehouseAddress(const std::string& location, const std::string& metastore);

// Connects on first use. Until the first write makes the metastore, the warehouse reads as one with
// an empty default database. A Hive metastore keeps intents in the warehouse, which it reaches with
// `settings`, if they are given. They must outlive it.
std::unique_ptr<Metastore> OpenMetastore(const WarehouseAddress& address,
                                         const Settings* settings = nullptr);

}  // namespace skep
