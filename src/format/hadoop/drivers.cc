// SequenceFile and RCFile, each with a text SerDe or a binary one.

#include <utility>

#include "format/hadoop/container.h"
#include "format/hadoop/rc_files.h"
#include "format/hadoop/row_groups.h"
#include "format/hadoop/sequence_files.h"
#include "format/text/checked_encoder.h"
#include "format/text/text_format.h"

namespace skep {
namespace hadoop {
namespace {

void CheckEncodable(const FileSchema& schema, text::Framing framing, bool is_binary) {
  text::OutputCodec(schema.settings);
  if (!is_binary) {
    const text::CheckedEncoder encoder(schema, framing);
  }
}

class SequenceFiles final : public FormatDriver {
 public:
  explicit SequenceFiles(bool is_binary) : is_binary_(is_binary) {}

  std::unique_ptr<FormatScan> StartScan(ReadOptions options) const override {
    static constexpr text::RecordFormat kRecords{OpenValues, PlanRangeReads};
    return is_binary_ ? StartBinarySequenceScan(std::move(options))
                      : text::StartTextScan(std::move(options), &kRecords);
  }

  void CheckWritable(const FileSchema& schema) const override {
    CheckEncodable(schema, text::Framing::kRecords, is_binary_);
  }

  std::unique_ptr<FileWriter> Create(std::unique_ptr<OutputFile> file,
                                     const FileSchema& schema) const override {
    return MakeSequenceWriter(std::move(file), schema, is_binary_);
  }

  void CheckFile(InputFile& file) const override { OpenValues(file, {0, file.size()})->Next(); }

 private:
  const bool is_binary_;
};

class RcFiles final : public FormatDriver {
 public:
  explicit RcFiles(bool is_binary) : is_binary_(is_binary) {}

  std::unique_ptr<FormatScan> StartScan(ReadOptions options) const override {
    return StartRcScan(std::move(options), is_binary_);
  }

  void CheckWritable(const FileSchema& schema) const override {
    CheckEncodable(schema, text::Framing::kCells, is_binary_);
  }

  std::unique_ptr<FileWriter> Create(std::unique_ptr<OutputFile> file,
                                     const FileSchema& schema) const override {
    return MakeRcWriter(std::move(file), schema, is_binary_);
  }

  void CheckFile(InputFile& file) const override {
    BlameFile(file.path(), Container::kRcFile, [&] { RowGroups(file, {0, file.size()}).Next(); });
  }

 private:
  const bool is_binary_;
};

}  // namespace
}  // namespace hadoop

const FormatDriver& SequenceFileDriver(bool is_binary) {
  static const hadoop::SequenceFiles text(false);
  static const hadoop::SequenceFiles binary(true);
  return is_binary ? binary : text;
}

const FormatDriver& RcFileDriver(bool is_binary) {
  static const hadoop::RcFiles text(false);
  static const hadoop::RcFiles binary(true);
  return is_binary ? binary : text;
}

}  // namespace skep
