// Writing Avro files, from any number of threads.

#include <atomic>
#include <mutex>
#include <utility>

#include <fmt/format.h>

#include "base/strings.h"
#include "format/avro/avro_format.h"
#include "format/avro/container.h"
#include "format/avro/row_encoder.h"
#include "format/avro/time_rules.h"
#include "format/avro/written_schema.h"
#include "format/encoder_slots.h"
#include "skep/error.h"

namespace skep::avro {
namespace {

Codec IcebergCodec(const FileSchema& schema) {
  constexpr std::string_view kKey = "write.avro.compression-codec";
  const std::string name = ToLower(FindProperty(schema.properties, kKey).value_or("gzip"));
  for (const auto& [known, codec] :
       {std::pair("gzip", Codec::kDeflate), std::pair("zstd", Codec::kZstandard),
        std::pair("snappy", Codec::kSnappy), std::pair("uncompressed", Codec::kNull)}) {
    if (name == known) {
      return codec;
    }
  }
  throw Error(ErrorCode::kUnsupported,
              fmt::format("{} of {} is {}", kKey, schema.table, QuoteString(name)),
              "Use gzip, zstd, snappy or uncompressed.");
}

Codec CodecFor(const FileSchema& schema) {
  constexpr std::string_view kKey = "avro.output.codec";
  if (schema.ids) {
    return IcebergCodec(schema);
  }
  if (!schema.settings.Flag("hive.exec.compress.output")) {
    return Codec::kNull;
  }
  const std::string name =
      FindProperty(schema.properties, kKey).value_or(schema.settings.Text(kKey));
  if (const std::optional<Codec> codec = FindCodec(ToLower(name))) {
    return *codec;
  }
  throw Error(ErrorCode::kUnsupported,
              fmt::format("{} of {} is {}", kKey, schema.table, QuoteString(name)),
              "Use deflate, snappy, zstandard, bzip2, xz or null.");
}

// Timestamps are not shifted, so their zone is UTC. Days are proleptic, which Hive 3.1 assumes and
// Hive 4 can be told.
Properties MetadataFor(const FileSchema& schema) {
  Properties metadata = {{std::string(kSchemaKey), WrittenSchema(schema)}};
  if (!schema.ids) {
    metadata.emplace(kWriterZoneKey, "UTC");
    metadata.emplace(kProlepticKey, "true");
    metadata.emplace(kLegacyZoneRulesKey, "false");
  }
  return metadata;
}

class AvroWriter final : public FileWriter {
 public:
  AvroWriter(std::unique_ptr<OutputFile> file, const FileSchema& schema, const Properties& metadata)
      : file_(std::move(file)),
        container_(CodecFor(schema)),
        rows_(ParseSchema(metadata.find(kSchemaKey)->second, kTableSubject), schema),
        unwritten_(container_.EncodeHeader(metadata)),
        size_(std::ssize(unwritten_)),
        slots_([] { return std::make_unique<Block>(); }) {}

  void Write(const Batch& batch) override {
    constexpr std::int64_t kBlockSize = 64'000;  // Java's.
    slots_.Use([&](Block& block) {
      std::int64_t added = -std::ssize(block.bytes);
      for (std::size_t row = 0; row < batch.rows; ++row) {
        rows_.Append(block.bytes, batch, row);
        if (++block.rows == kBlockSize || std::ssize(block.bytes) >= kBlockSize) {
          added += std::ssize(block.bytes);
          Finish(block);
        }
      }
      return added + std::ssize(block.bytes);
    });
  }

  std::int64_t EstimatedSize() const override { return size_; }

  std::int64_t Close() override {
    slots_.ForEach([&](Block& block) {
      if (block.rows > 0) {
        Finish(block);
      }
    });
    file_->Append(unwritten_);
    file_->Close();
    return size_;
  }

  void Report(Warnings& warnings) const override { rows_.Report(warnings); }

 private:
  void Finish(Block& block) {
    constexpr std::size_t kLeastWrite = 256 << 10;
    if (std::ssize(block.bytes) > kLargestBlock / 2) {
      throw Error(ErrorCode::kLimitExceeded, "a row of an Avro file cannot be larger than 512 MB");
    }
    const std::string bytes = container_.EncodeBlock(std::exchange(block.rows, 0), block.bytes);
    block.bytes.clear();
    size_ += std::ssize(bytes);
    const std::scoped_lock lock(mutex_);
    if (unwritten_.append(bytes).size() >= kLeastWrite) {
      file_->Append(unwritten_);
      unwritten_.clear();
    }
  }

  const std::unique_ptr<OutputFile> file_;
  const FileEncoder container_;
  const RowEncoder rows_;
  std::mutex mutex_;
  std::string unwritten_;
  std::atomic<std::int64_t> size_;
  EncoderSlots<Block> slots_;  // Not yet compressed.
};

}  // namespace

void CheckAvroWritable(const FileSchema& schema) {
  CodecFor(schema);
  WrittenSchema(schema);
}

std::unique_ptr<FileWriter> MakeAvroWriter(std::unique_ptr<OutputFile> file,
                                           const FileSchema& schema) {
  return std::make_unique<AvroWriter>(std::move(file), schema, MetadataFor(schema));
}

}  // namespace skep::avro
