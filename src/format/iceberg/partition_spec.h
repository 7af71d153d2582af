// How a table's rows are divided into partitions: by transforms of their columns.
#pragma once

#include <string>
#include <vector>

#include "format/field_ids.h"
#include "skep/column.h"
#include "skep/value.h"
#include "types/column_writer.h"

namespace skep::iceberg {

inline constexpr int kFirstPartitionFieldId = 1000;

struct Transform {
  enum class Kind { kIdentity, kBucket, kTruncate, kYear, kMonth, kDay, kHour, kVoid, kUnknown };

  Kind kind = Kind::kIdentity;
  int width = 0;                  // Or the number of buckets.
  std::string text = "identity";  // As in the metadata, such as "bucket[16]".

  bool IsOfTime() const { return kind >= Kind::kYear && kind <= Kind::kHour; }
  bool operator==(const Transform&) const = default;
};

Transform ParseTransform(const std::string& text);
bool AppliesTo(const Transform& transform, const Type& source);
Type ResultType(const Transform& transform, const Type& source);

// The transform must apply to the type.
Value Apply(const Transform& transform, const Value& value, const Type& source);
void Apply(const Transform& transform, const ColumnView& source, std::size_t rows,
           ColumnWriter& out);

struct PartitionField {
  int source_id = 0;
  int id = 0;
  std::string name;
  Transform transform;
  // These follow from the schemas.
  Type source_type;
  Type type;
  FieldId form;  // Whose kind and size say more of `type`.
};

struct PartitionSpec {
  int id = 0;
  std::vector<PartitionField> fields;

  // A field whose transform is void has been dropped, and divides nothing.
  bool IsPartitioned() const;
};

// Equal only for the same partition of the same spec.
std::string PartitionKey(const PartitionSpec& spec, const std::vector<Value>& values);

// As Iceberg shows a value in a path, such as "2024-05" for a month.
std::string HumanText(const PartitionField& field, const Value& value);
// Such as "ts_day=2024-05-06/region=eu". It only helps people: nothing is read from it.
std::string PartitionPath(const PartitionSpec& spec, const std::vector<Value>& values);

}  // namespace skep::iceberg
