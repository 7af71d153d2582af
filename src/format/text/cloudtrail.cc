// CloudTrailInputFormat: each file is one JSON object, and the elements of its "Records" are rows.

#include <utility>

#include "format/text/record_blocks.h"
#include "format/text/text_format.h"
#include "functions/json.h"
#include "skep/error.h"
#include "types/utf8.h"

namespace skep {
namespace text {
namespace {

std::string ReadWholeLog(InputFile& file) {
  constexpr std::size_t kStep = 256 << 10;
  constexpr std::size_t kLargestLog = 1 << 30;
  const std::unique_ptr<ByteStream> stream = OpenContent(file, CodecOfFile(file.path()));
  std::string content;
  for (std::size_t given = kStep; given == kStep; content.resize(content.size() - kStep + given)) {
    if (content.size() >= kLargestLog) {
      throw Error(ErrorCode::kLimitExceeded, file.path() + " holds more than 1 GB of JSON");
    }
    content.resize(content.size() + kStep);
    given = stream->Read(std::span(content).last(kStep));
  }
  return content;
}

class CloudTrailRecords final : public RecordSource {
 public:
  CloudTrailRecords(InputFile& file, ByteRange range)
      : content_(range.offset == 0 ? ReadWholeLog(file) : "") {
    std::string_view rest = content_;
    rest.remove_prefix(rest.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
    JsonDocument document;
    // Files that were joined have several objects.
    for (; rest.find_first_not_of(" \t\r\n") != std::string_view::npos; rest = document.rest()) {
      const bool is_json = document.Parse(rest);
      const auto list = is_json ? document.Member(JsonDocument::kRoot, "Records") : std::nullopt;
      if (list && document.IsArray(*list)) {
        for (auto node = *list + 1; node < document.After(*list); node = document.After(node)) {
          records_.push_back(document.Source(node));
        }
      } else if (!is_json || !document.Member(JsonDocument::kRoot, "digestStartTime")) {
        throw Error(ErrorCode::kCorruptFile,
                    file.path() + " is not a CloudTrail log, which is JSON with a list of Records");
      }
    }
  }

  std::optional<std::string_view> Next() override {
    return next_ < records_.size() ? std::optional(records_[next_++]) : std::nullopt;
  }

 private:
  const std::string content_;
  std::vector<std::string_view> records_;
  std::size_t next_ = 0;
};

constexpr RecordFormat kCloudTrailLogs{
    .open = [](InputFile& file, ByteRange range) -> std::unique_ptr<RecordSource> {
      return std::make_unique<CloudTrailRecords>(file, range);
    },
    .plan_reads = [](const InputFile& file,
                     ByteRange) { return std::vector<ReadStep>{{ByteRange{0, file.size()}}}; },
    .is_splittable = false};

class CloudTrailFiles final : public FormatDriver {
 public:
  std::unique_ptr<FormatScan> StartScan(ReadOptions options) const override {
    return StartTextScan(std::move(options), &kCloudTrailLogs);
  }

  void CheckWritable(const FileSchema& schema) const override { throw Refusal(schema); }

  std::unique_ptr<FileWriter> Create(std::unique_ptr<OutputFile> /*file*/,
                                     const FileSchema& schema) const override {
    throw Refusal(schema);
  }

  void CheckFile(InputFile& file) const override { kCloudTrailLogs.open(file, {0, file.size()}); }

 private:
  static Error Refusal(const FileSchema& schema) {
    return {ErrorCode::kUnsupported, schema.table + " holds CloudTrail logs, which are only read"};
  }
};

}  // namespace
}  // namespace text

const FormatDriver& CloudTrailDriver() {
  static const text::CloudTrailFiles format;
  return format;
}

}  // namespace skep
