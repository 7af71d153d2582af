#include "format/hadoop/block_writer.h"

#include <atomic>
#include <mutex>
#include <utility>

#include "format/encoder_slots.h"
#include "format/stream_codec.h"
#include "settings/resources.h"
#include "skep/error.h"

namespace skep::hadoop {
namespace {

class BlockWriter final : public FileWriter {
 public:
  BlockWriter(std::unique_ptr<OutputFile> file, const Header& header, const Settings& settings,
              std::function<std::unique_ptr<BlockBuilder>()> make_builder)
      : file_(std::move(file)),
        sync_(SyncOf(header)),
        misfits_(settings),
        unwritten_(EncodeHeader(header)),
        size_(std::ssize(unwritten_)),
        builders_(std::move(make_builder)) {}

  void Write(const Batch& batch) override {
    builders_.Use([&](BlockBuilder& builder) {
      return static_cast<std::int64_t>(builder.Add(batch, misfits_, emit_));
    });
  }

  std::int64_t EstimatedSize() const override { return size_; }

  std::int64_t Close() override {
    builders_.ForEach([&](BlockBuilder& builder) { builder.Flush(emit_); });
    file_->Append(unwritten_);
    file_->Close();
    return size_;
  }

  void Report(Warnings& warnings) const override { misfits_.Report(warnings); }

 private:
  void Append(std::string_view records) {
    constexpr std::size_t kLeastWrite = 256 << 10;
    size_ += std::ssize(sync_) + std::ssize(records);
    const std::scoped_lock lock(mutex_);
    if (unwritten_.append(sync_).append(records).size() >= kLeastWrite) {
      file_->Append(std::exchange(unwritten_, {}));
    }
  }

  const std::unique_ptr<OutputFile> file_;
  const std::string sync_;
  const BlockBuilder::Emit emit_ = [this](std::string_view records) { Append(records); };
  text::Misfits misfits_;
  std::mutex mutex_;
  std::string unwritten_;
  std::atomic<std::int64_t> size_;
  EncoderSlots<BlockBuilder> builders_;
};

}  // namespace

void CheckRowSize(std::size_t bytes) {
  if (std::cmp_greater(bytes, kLargestBlock / 2)) {
    throw Error(ErrorCode::kLimitExceeded,
                "a row of a SequenceFile or an RCFile cannot be larger than 512 MB");
  }
}

std::unique_ptr<FileWriter> MakeBlockWriter(
    std::unique_ptr<OutputFile> file, Header header, const Settings& settings,
    std::function<std::unique_ptr<BlockBuilder>()> make_builder) {
  header.marker = RandomToken();
  return std::make_unique<BlockWriter>(std::move(file), header, settings, std::move(make_builder));
}

}  // namespace skep::hadoop
