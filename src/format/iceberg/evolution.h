// Changes to a table's schema and partition spec. None of them touches a data file.
#pragma once

#include <string>
#include <vector>

#include "format/iceberg/metadata.h"

namespace skep::iceberg {

// Edits a copy of the current schema. Columns are named in any case, and have the types that
// queries see.
class SchemaEdit {
 public:
  // The metadata must outlive it.
  SchemaEdit(Metadata& metadata, std::string table);

  bool Has(const std::string& column) const;
  void Add(const Field& column);
  void Drop(const std::string& column);
  // Renames it, and changes its type. The fields of structs are paired by name; one that alone
  // differs, in the same place, is renamed. Others are added or dropped.
  void Change(const std::string& column, const Field& changed, bool has_comment);
  // With no `after`, to the front.
  void Move(const std::string& column, const std::string& after);
  void MakeOptional(const std::string& column);

  // Makes it the current schema.
  void Finish();

 private:
  std::size_t IndexOf(const std::string& column) const;
  Type Changed(const Type& old, const Type& wanted, FieldId& ids, const std::string& column);
  Type ChangedStruct(const Type& old, const Type& wanted, FieldId& ids, const std::string& column);
  void CheckUnused(const FieldId& ids, const std::string& column) const;

  Metadata& metadata_;
  const std::string table_;
  Schema schema_;
  const int last_old_id_;
};

struct PartitionTerm {
  std::string column;  // Or a field, as "address.city".
  Transform transform;
};

// For the files that are written from now on.
void SetPartitioning(Metadata& metadata, const std::vector<PartitionTerm>& terms);

}  // namespace skep::iceberg
