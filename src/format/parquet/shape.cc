#include "format/parquet/shape.h"

#include <utility>

#include "base/transformed.h"

namespace skep::parquet {
namespace {

using thrift::ConvertedType;
using thrift::FieldRepetitionType;
using thrift::SchemaElement;

constexpr int kMaxDepth = 200;  // DuckDB holds a level in one byte.

bool IsRepeated(const SchemaElement& element) {
  return element.__isset.repetition_type &&
         element.repetition_type == FieldRepetitionType::REPEATED;
}

bool Has(const SchemaElement& element, ConvertedType::type annotation) {
  return element.__isset.converted_type && element.converted_type == annotation;
}

bool IsList(const SchemaElement& element) {
  return Has(element, ConvertedType::LIST) || element.logicalType.__isset.LIST;
}

// Old writers put MAP_KEY_VALUE where MAP belongs.
bool IsMap(const SchemaElement& element) {
  return Has(element, ConvertedType::MAP) || Has(element, ConvertedType::MAP_KEY_VALUE) ||
         element.logicalType.__isset.MAP;
}

// The footer lists the schema's elements depth first.
class ShapeReader {
 public:
  ShapeReader(const thrift::FileMetaData& footer, const std::string& path)
      : footer_(footer), path_(path) {}

  Shape ReadRoot() {
    Shape root{.kind = Shape::Kind::kStruct};
    ReadFields(Take(), root, /*depth=*/0);
    for (const thrift::RowGroup& group : footer_.row_groups) {
      if (group.num_rows > 0 && group.columns.size() != leaves_) {
        ThrowCorrupt(path_, "a row group does not have the columns of the schema");
      }
    }
    return root;
  }

 private:
  const SchemaElement& Peek() const {
    if (next_ == footer_.schema.size()) {
      ThrowCorrupt(path_, "its schema ends early");
    }
    return footer_.schema[next_];
  }

  const SchemaElement& Take() {
    const SchemaElement& element = Peek();
    ++next_;
    return element;
  }

  void ReadFields(const SchemaElement& group, Shape& shape, int depth) {
    if (depth > kMaxDepth) {
      ThrowCorrupt(path_, "its schema is nested too deeply");
    }
    for (int i = 0; i < group.num_children; ++i) {
      shape.children.push_back(ReadField(shape, depth + 1));
    }
  }

  // A repeated field is a list of what it would otherwise be.
  Shape ReadField(const Shape& parent, int depth) {
    const SchemaElement& element = Take();
    const bool required = element.repetition_type == FieldRepetitionType::REQUIRED;
    Shape shape{.name = element.name,
                .definition_level = parent.definition_level + (required ? 0 : 1),
                .repetition_level = parent.repetition_level + (IsRepeated(element) ? 1 : 0)};
    shape.id = element.__isset.field_id ? element.field_id : kNoFieldId;
    if (!IsRepeated(element)) {
      return ReadValue(element, std::move(shape), depth);
    }
    Shape item = ReadValue(element, shape, depth);
    shape.kind = Shape::Kind::kList;
    shape.children.push_back(std::move(item));
    return shape;
  }

  Shape ReadValue(const SchemaElement& element, Shape shape, int depth) {
    if (element.num_children <= 0) {
      if (!element.__isset.type) {
        ThrowCorrupt(path_, "a group in its schema is empty");
      }
      shape.element = &element;
      shape.chunk = leaves_++;
      return shape;
    }
    const bool wraps_list =
        (IsList(element) || IsMap(element)) && element.num_children == 1 && IsRepeated(Peek());
    shape.kind = Shape::Kind::kStruct;
    ReadFields(element, shape, depth);
    if (!wraps_list) {
      return shape;
    }
    Shape list = std::move(shape.children[0]);
    Shape& item = list.children[0];
    // In three levels the repeated group only wraps the element. In two it is the element.
    if (IsList(element) && item.kind == Shape::Kind::kStruct && item.children.size() == 1 &&
        list.name != "array" && list.name != element.name + "_tuple") {
      Shape inner = std::move(item.children[0]);
      item = std::move(inner);
    }
    list.name = element.name;
    list.id = shape.id;
    list.is_map = IsMap(element);
    return list;
  }

  const thrift::FileMetaData& footer_;
  const std::string& path_;
  std::size_t next_ = 0;
  std::size_t leaves_ = 0;
};

Type TypeOutline(const Shape& shape) {
  std::vector<Field> members = Transformed(
      shape.children, [](const Shape& child) { return Field{child.name, TypeOutline(child)}; });
  if (shape.kind != Shape::Kind::kList) {
    return shape.kind == Shape::Kind::kStruct ? Type::Struct(std::move(members)) : Type();
  }
  const std::vector<Field>& entry = members[0].type.children();
  return shape.is_map && entry.size() == 2 ? Type::Map(entry[0].type, entry[1].type)
                                           : Type::Array(members[0].type);
}

FieldId IdsOf(const Shape& shape) {
  return {.id = shape.id, .members = Transformed(shape.children, IdsOf)};
}

}  // namespace

StoredFields OutlineOf(const Shape& root) {
  return {TypeOutline(root).children(), IdsOf(root)};
}

Shape ReadShape(const thrift::FileMetaData& footer, const std::string& path) {
  return ShapeReader(footer, path).ReadRoot();
}

}  // namespace skep::parquet
