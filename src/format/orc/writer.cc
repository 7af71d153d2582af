// Writing one ORC file from any number of threads.

#include <mutex>
#include <utility>

#include "format/encoder_slots.h"
#include "format/orc/file_assembler.h"
#include "format/orc/orc_format.h"

namespace skep::orc_format {
namespace {

class Writer final : public FileWriter {
 public:
  Writer(std::unique_ptr<OutputFile> file, const FileSchema& schema)
      : layout_(schema, false),
        assembler_(std::move(file), layout_),
        slots_([this] { return std::make_unique<StripeEncoder>(layout_); }) {}

  void Write(const Batch& batch) override {
    if (batch.rows == 0) {
      return;
    }
    slots_.Use([&](StripeEncoder& encoder) {
      const std::int64_t added = encoder.Add({.children = batch.columns}, batch.rows);
      size_.AddRows(added);
      if (encoder.full()) {
        FinishStripe(encoder);
      }
      return added;
    });
  }

  std::int64_t EstimatedSize() const override { return size_.Get(); }

  void Report(Warnings& warnings) const override { layout_.clock.Report(layout_.table, warnings); }

  std::int64_t Close() override {
    slots_.ForEach([&](StripeEncoder& encoder) {
      if (!encoder.empty()) {
        FinishStripe(encoder);
      }
    });
    return assembler_.Close({});
  }

 private:
  void FinishStripe(StripeEncoder& encoder) {
    const EncodedStripe stripe = encoder.Finish();
    size_.AddStripe(stripe);
    const std::lock_guard lock(assembler_mutex_);
    assembler_.Append(stripe);
  }

  FileLayout layout_;
  SizeEstimate size_;

  std::mutex assembler_mutex_;
  FileAssembler assembler_;

  EncoderSlots<StripeEncoder> slots_;
};

}  // namespace

std::unique_ptr<FileWriter> MakeWriter(std::unique_ptr<OutputFile> file, const FileSchema& schema) {
  return std::make_unique<Writer>(std::move(file), schema);
}

}  // namespace skep::orc_format
