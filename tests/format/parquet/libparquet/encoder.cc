#include "encoder.h"

#include <cstddef>
#include <utility>

#include <arrow/io/interfaces.h>
#include <arrow/result.h>
#include <parquet/column_writer.h>
#include <parquet/file_writer.h>

namespace skep::parquet {
namespace {

namespace lib = ::parquet;

static_assert(sizeof(Bytes) == sizeof(lib::ByteArray));
static_assert(offsetof(Bytes, data) == offsetof(lib::ByteArray, ptr));
static_assert(sizeof(FixedBytes) == sizeof(lib::FixedLenByteArray));

class SinkStream final : public arrow::io::OutputStream {
 public:
  explicit SinkStream(std::function<bool(std::string_view)> sink) : sink_(std::move(sink)) {}

  arrow::Status Write(const void* data, std::int64_t size) override {
    position_ += size;
    return sink_({static_cast<const char*>(data), static_cast<std::size_t>(size)})
               ? arrow::Status::OK()
               : arrow::Status::IOError("the file cannot be written");
  }
  arrow::Result<std::int64_t> Tell() const override { return position_; }
  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }

 private:
  std::function<bool(std::string_view)> sink_;
  std::int64_t position_ = 0;
};

// Each of these lists follows the order of its enumeration in encoder.h.
constexpr lib::Repetition::type kRepetitions[] = {
    lib::Repetition::REQUIRED, lib::Repetition::OPTIONAL, lib::Repetition::REPEATED};
constexpr lib::Type::type kStorages[] = {
    lib::Type::UNDEFINED, lib::Type::BOOLEAN,    lib::Type::INT32,
    lib::Type::INT64,     lib::Type::INT96,      lib::Type::FLOAT,
    lib::Type::DOUBLE,    lib::Type::BYTE_ARRAY, lib::Type::FIXED_LEN_BYTE_ARRAY};
constexpr lib::ConvertedType::type kAnnotations[] = {
    lib::ConvertedType::NONE, lib::ConvertedType::INT_8, lib::ConvertedType::INT_16,
    lib::ConvertedType::UTF8, lib::ConvertedType::DATE,  lib::ConvertedType::DECIMAL,
    lib::ConvertedType::LIST, lib::ConvertedType::MAP};

lib::schema::NodePtr MakeNode(const SchemaNode& node) {
  const auto repetition = kRepetitions[static_cast<int>(node.repetition)];
  const auto annotation = kAnnotations[static_cast<int>(node.annotation)];
  if (node.storage != SchemaNode::Storage::kGroup) {
    return lib::schema::PrimitiveNode::Make(node.name, repetition,
                                            kStorages[static_cast<int>(node.storage)], annotation,
                                            node.length, node.precision, node.scale);
  }
  lib::schema::NodeVector children;
  for (const SchemaNode& child : node.children) {
    children.push_back(MakeNode(child));
  }
  return lib::schema::GroupNode::Make(node.name, repetition, children, annotation);
}

template <class Physical>
void WriteAs(lib::ColumnWriter& column, const LeafBatch& batch) {
  static_cast<lib::TypedColumnWriter<Physical>&>(column).WriteBatch(
      std::ssize(batch.definition_levels), batch.definition_levels.data(),
      batch.repetition_levels.data(), static_cast<const Physical::c_type*>(batch.values));
}

void WriteBatch(lib::ColumnWriter& column, const LeafBatch& batch) {
  switch (column.type()) {
    case lib::Type::BOOLEAN:
      return WriteAs<lib::BooleanType>(column, batch);
    case lib::Type::INT32:
      return WriteAs<lib::Int32Type>(column, batch);
    case lib::Type::INT64:
      return WriteAs<lib::Int64Type>(column, batch);
    case lib::Type::INT96:
      return WriteAs<lib::Int96Type>(column, batch);
    case lib::Type::FLOAT:
      return WriteAs<lib::FloatType>(column, batch);
    case lib::Type::DOUBLE:
      return WriteAs<lib::DoubleType>(column, batch);
    case lib::Type::BYTE_ARRAY:
      return WriteAs<lib::ByteArrayType>(column, batch);
    default:
      return WriteAs<lib::FLBAType>(column, batch);
  }
}

class LibparquetEncoder final : public Encoder {
 public:
  explicit LibparquetEncoder(EncoderOptions& options) {
    const SchemaNode root{.name = "hive_schema",
                          .repetition = SchemaNode::Repetition::kRequired,
                          .children = std::move(options.columns)};
    lib::WriterProperties::Builder properties;
    properties.version(lib::ParquetVersion::PARQUET_1_0)
        ->data_page_version(lib::ParquetDataPageVersion::V1)
        ->enable_page_checksum()
        ->compression(lib::Compression::SNAPPY);
    writer_ = lib::ParquetFileWriter::Open(
        std::make_shared<SinkStream>(std::move(options.sink)),
        std::static_pointer_cast<lib::schema::GroupNode>(MakeNode(root)), properties.build());
  }

  void StartRowGroup() override { group_ = writer_->AppendBufferedRowGroup(); }

  void Write(std::size_t leaf, const LeafBatch& batch) override {
    WriteBatch(*group_->column(static_cast<int>(leaf)), batch);
  }

  void FinishRowGroup() override { group_->Close(); }

  void Close() override { writer_->Close(); }

 private:
  std::unique_ptr<lib::ParquetFileWriter> writer_;
  lib::RowGroupWriter* group_ = nullptr;
};

}  // namespace

std::unique_ptr<Encoder> MakeEncoder(EncoderOptions options) {
  return std::make_unique<LibparquetEncoder>(options);
}

}  // namespace skep::parquet
