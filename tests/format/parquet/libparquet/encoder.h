// Encodes any schema and levels with Apache's libparquet, to stand for other writers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace skep::parquet {

struct SchemaNode {
  enum class Repetition { kRequired, kOptional, kRepeated };
  enum class Storage { kGroup, kBoolean, kInt32, kInt64, kInt96, kFloat, kDouble, kBytes, kFixed };
  enum class Annotation { kNone, kInt8, kInt16, kUtf8, kDate, kDecimal, kList, kMap };

  std::string name;
  Repetition repetition = Repetition::kOptional;
  Storage storage = Storage::kGroup;
  Annotation annotation = Annotation::kNone;
  std::vector<SchemaNode> children;
  int length = -1;  // Of kFixed values.
  int precision = -1;
  int scale = -1;
};

// Values of kBytes and kFixed, as libparquet takes them.
struct Bytes {
  std::uint32_t size;
  const char* data;
};
struct FixedBytes {
  const char* data;
};

// A run of whole rows of one leaf column.
struct LeafBatch {
  std::span<const std::int16_t> definition_levels;
  std::span<const std::int16_t> repetition_levels;  // Empty outside lists.
  const void* values = nullptr;                     // Those that are not NULL.
};

struct EncoderOptions {
  std::vector<SchemaNode> columns;
  // Takes the file's bytes, and returns false to fail the call that made them. Must not throw.
  std::function<bool(std::string_view)> sink;
};

class Encoder {
 public:
  virtual ~Encoder() = default;

  virtual void StartRowGroup() = 0;
  virtual void Write(std::size_t leaf, const LeafBatch& batch) = 0;
  virtual void FinishRowGroup() = 0;
  virtual void Close() = 0;
};

std::unique_ptr<Encoder> MakeEncoder(EncoderOptions options);

}  // namespace skep::parquet
