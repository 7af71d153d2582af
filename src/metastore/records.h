// Descriptions as the JSON that the metastore stores.
#pragma once

#include <string>

#include "metastore/intent.h"
#include "model/table.h"

namespace skep {

// Paths inside the warehouse are stored relative to it, so that it can be moved or copied.
class Records {
 public:
  explicit Records(std::string warehouse) : warehouse_(std::move(warehouse)) {}

  const std::string& warehouse() const { return warehouse_; }
  std::string StorePath(const std::string& path) const;
  std::string LoadPath(const std::string& stored) const;

  // T is one of the types at the end of records.cc. Load throws kMetastore on damage.
  template <class T>
  std::string Store(const T& value) const;
  template <class T>
  T Load(const std::string& record) const;

 private:
  std::string warehouse_;
};

}  // namespace skep
