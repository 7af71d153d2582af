// The attributes of ORC's types in which Iceberg keeps its field ids.
#pragma once

#include "format/field_ids.h"
#include "format/orc/tail.h"

namespace skep::orc_format {

int IcebergIdOf(const proto::Footer::Type& type);
StoredFields StoredFieldsOf(const Tail& tail);

// The footer's types have the shape of `row`.
void AddIcebergAttributes(proto::Footer& footer, const FieldId& row);

}  // namespace skep::orc_format
