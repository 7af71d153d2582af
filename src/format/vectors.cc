#include "format/vectors.h"

#include <bit>
#include <string>

#include "skep/error.h"

namespace skep {
namespace {

static_assert(sizeof(StringRef) == sizeof(duckdb::string_t));
static_assert(StringRef::kInlineSize == duckdb::string_t::INLINE_LENGTH);
static_assert(sizeof(ListEntry) == sizeof(duckdb::list_entry_t));
static_assert(std::is_same_v<duckdb::sel_t, std::uint32_t>);
static_assert(kBatchRows == STANDARD_VECTOR_SIZE);
static_assert(std::endian::native == std::endian::little, "HUGEINT must lie as Int128 does");

duckdb::vector<duckdb::Value> ToDuckDbValues(const Value& value, const Type& type) {
  const bool list = type.physical() == Physical::kList;
  duckdb::vector<duckdb::Value> values;
  for (const Value& item : value.items()) {
    values.push_back(ToDuckDbValue(item, type.children()[list ? 0 : values.size()].type));
  }
  return values;
}

}  // namespace

duckdb::LogicalType DuckDbType(const Type& type) {
  using duckdb::LogicalType;
  switch (type.physical()) {
    case Physical::kBool:
      return duckdb::LogicalTypeId::BOOLEAN;
    case Physical::kInt8:
      return duckdb::LogicalTypeId::TINYINT;
    case Physical::kInt16:
      return duckdb::LogicalTypeId::SMALLINT;
    case Physical::kInt32:
      return duckdb::LogicalTypeId::INTEGER;
    case Physical::kInt64:
      return duckdb::LogicalTypeId::BIGINT;
    case Physical::kInt128:
      return duckdb::LogicalTypeId::HUGEINT;
    case Physical::kFloat:
      return duckdb::LogicalTypeId::FLOAT;
    case Physical::kDouble:
      return duckdb::LogicalTypeId::DOUBLE;
    case Physical::kString:
      return duckdb::LogicalTypeId::BLOB;
    case Physical::kList:
      return LogicalType::LIST(DuckDbType(type.element()));
    case Physical::kStruct:
      break;
  }
  duckdb::child_list_t<LogicalType> fields;
  for (const Field& field : type.children()) {
    fields.emplace_back("f" + std::to_string(fields.size()), DuckDbType(field.type));
  }
  return LogicalType::STRUCT(std::move(fields));
}

duckdb::Value ToDuckDbValue(const Value& value, const Type& type) {
  if (value.is_null()) {
    return duckdb::Value(DuckDbType(type));
  }
  switch (type.physical()) {
    case Physical::kBool:
      return duckdb::Value::BOOLEAN(value.boolean());
    case Physical::kInt8:
      return duckdb::Value::TINYINT(static_cast<std::int8_t>(value.integer()));
    case Physical::kInt16:
      return duckdb::Value::SMALLINT(static_cast<std::int16_t>(value.integer()));
    case Physical::kInt32:
      return duckdb::Value::INTEGER(static_cast<std::int32_t>(value.integer()));
    case Physical::kInt64:
      return duckdb::Value::BIGINT(value.int64());
    case Physical::kInt128:
      return duckdb::Value::HUGEINT(std::bit_cast<duckdb::hugeint_t>(value.integer()));
    case Physical::kFloat:
      return duckdb::Value::FLOAT(static_cast<float>(value.real()));
    case Physical::kDouble:
      return duckdb::Value::DOUBLE(value.real());
    case Physical::kString:
      return duckdb::Value::BLOB_RAW(value.string());
    case Physical::kList:
      return duckdb::Value::LIST(DuckDbType(type.element()), ToDuckDbValues(value, type));
    case Physical::kStruct:
      break;
  }
  return duckdb::Value::STRUCT(DuckDbType(type), ToDuckDbValues(value, type));
}

Value FromDuckDbValue(const duckdb::Value& value, const Type& type) {
  duckdb::Vector vector(value.DefaultCastAs(DuckDbType(type)));
  return ViewVector(vector, type, 1).GetValue(0);
}

void InitializeChunk(duckdb::DataChunk& chunk, std::span<const Type> types) {
  duckdb::vector<duckdb::LogicalType> vector_types;
  for (const Type& type : types) {
    vector_types.push_back(DuckDbType(type));
  }
  chunk.Initialize(duckdb::Allocator::DefaultAllocator(), vector_types);
}

void SetAllNull(duckdb::Vector& vector, std::size_t rows) {
  duckdb::FlatVector::Validity(vector).SetAllInvalid(rows);
  if (vector.GetType().id() == duckdb::LogicalTypeId::STRUCT) {
    for (const auto& field : duckdb::StructVector::GetEntries(vector)) {
      SetAllNull(*field, rows);
    }
  }
}

ColumnView ViewVector(duckdb::Vector& vector, const Type& type, std::size_t rows) {
  using duckdb::VectorType;
  const auto is_flat = [](const duckdb::Vector& other) {
    return other.GetVectorType() == VectorType::FLAT_VECTOR;
  };
  ColumnView view{.type = type};
  duckdb::Vector* values = &vector;
  if (!type.IsNested() && vector.GetVectorType() == VectorType::CONSTANT_VECTOR &&
      rows <= kBatchRows) {
    view.constant = true;
    view.selection = duckdb::ConstantVector::ZeroSelectionVector()->data();
    view.validity = duckdb::ConstantVector::Validity(vector).GetData();
  } else {
    if (!type.IsNested() && vector.GetVectorType() == VectorType::DICTIONARY_VECTOR &&
        is_flat(duckdb::DictionaryVector::Child(vector))) {
      values = &duckdb::DictionaryVector::Child(vector);
      view.selection = duckdb::DictionaryVector::SelVector(vector).data();
    } else {
      vector.Flatten(rows);
    }
    view.validity = duckdb::FlatVector::Validity(*values).GetData();
  }
  view.data = reinterpret_cast<const std::byte*>(values->GetData());
  if (type.physical() == Physical::kList) {
    view.children.push_back(ViewVector(duckdb::ListVector::GetEntry(vector), type.element(),
                                       duckdb::ListVector::GetListSize(vector)));
  } else if (type.physical() == Physical::kStruct) {
    for (const auto& field : duckdb::StructVector::GetEntries(vector)) {
      view.children.push_back(ViewVector(*field, type.children()[view.children.size()].type, rows));
    }
  }
  return view;
}

Batch ViewChunk(duckdb::DataChunk& chunk, std::span<const Type> types) {
  Batch batch{.rows = chunk.size()};
  batch.columns.reserve(types.size());
  for (std::size_t i = 0; i < types.size(); ++i) {
    Check(WidthOf(types[i].physical()) ==
              duckdb::GetTypeIdSize(chunk.data[i].GetType().InternalType()),
          "DuckDB returns the physical types of the plan");
    batch.columns.push_back(ViewVector(chunk.data[i], types[i], chunk.size()));
  }
  return batch;
}

VectorWriter::VectorWriter(duckdb::Vector& vector, const Type& type)
    : ColumnWriter(type), vector_(vector) {
  vector.SetVectorType(duckdb::VectorType::FLAT_VECTOR);
  data_ = reinterpret_cast<std::byte*>(vector.GetData());
  if (type.physical() == Physical::kList) {
    elements_ = &vector.GetAuxiliary()->Cast<duckdb::VectorListBuffer>();
    children_.push_back(
        std::make_unique<VectorWriter>(duckdb::ListVector::GetEntry(vector), type.element()));
  } else if (type.physical() == Physical::kStruct) {
    for (const auto& field : duckdb::StructVector::GetEntries(vector)) {
      children_.push_back(
          std::make_unique<VectorWriter>(*field, type.children()[children_.size()].type));
    }
  }
}

void VectorWriter::FindData() {
  data_ = reinterpret_cast<std::byte*>(vector_.GetData());
  for (const auto& member : children_) {
    static_cast<VectorWriter&>(*member).FindData();
  }
}

void VectorWriter::SetNull(std::size_t row) {
  duckdb::FlatVector::SetNull(vector_, row, true);
}

std::size_t VectorWriter::SetList(std::size_t row, std::size_t length) {
  const std::size_t first = elements_->GetSize();
  if (first + length > elements_->GetCapacity()) {
    elements_->Reserve(first + length);
    FindData();
  }
  elements_->SetSize(first + length);
  Set(row, ListEntry{first, length});
  return first;
}

char* VectorWriter::Allocate(std::size_t size) {
  // Sizes are always too large to be inlined.
  return duckdb::StringVector::EmptyString(vector_, size).GetPointer();
}

}  // namespace skep
