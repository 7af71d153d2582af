// A file's schema as lists, structs and leaves, whichever layout its writer chose.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "format/field_ids.h"
#include "format/parquet/footer.h"

namespace skep::parquet {

struct Shape {
  enum class Kind { kLeaf, kList, kStruct };  // A map is a list of structs.

  Kind kind = Kind::kLeaf;
  std::string name;
  // Parquet's levels for a value that is not NULL; for a list, one that is not empty.
  int definition_level = 0;
  int repetition_level = 0;
  std::vector<Shape> children;
  bool is_map = false;
  int id = kNoFieldId;

  // Of a leaf.
  const thrift::SchemaElement* element = nullptr;
  std::size_t chunk = 0;  // Its index in each row group.
};

// The struct of the file's columns. It points into `footer`.
Shape ReadShape(const thrift::FileMetaData& footer, const std::string& path);

// Its names, nesting and ids, with no types at the leaves.
StoredFields OutlineOf(const Shape& root);

}  // namespace skep::parquet
