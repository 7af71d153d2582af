// Ruling out manifests and files by a condition on the table's columns.
#pragma once

#include <map>
#include <set>

#include "format/iceberg/manifests.h"
#include "model/predicate.h"

namespace skep::iceberg {

// Each test is false only if no row can meet the condition. Safe to share between threads.
class Pruner {
 public:
  // The predicate's columns index the schema's. The first two must outlive it.
  Pruner(const Metadata& metadata, const Schema& schema, const Predicate& predicate);

  bool MayMatchManifest(const Manifest& manifest) const;
  bool MayMatchPartition(int spec_id, const std::vector<Value>& values) const;
  bool MayMatchBounds(const DataFile& file) const;
  bool MayMatch(const DataFile& file) const {
    return MayMatchPartition(file.spec_id, file.partition) && MayMatchBounds(file);
  }

  // The ids of the columns whose metrics it looks at.
  const std::set<int>& column_ids() const { return column_ids_; }

 private:
  const Metadata& metadata_;
  const Schema& schema_;
  std::set<int> column_ids_;
  Predicate predicate_;
  std::map<int, Predicate> by_spec_;  // What it implies of each spec's fields.
};

}  // namespace skep::iceberg
