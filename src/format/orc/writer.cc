// Writing one ORC file from any number of threads.

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <utility>

#include "format/orc/file_assembler.h"
#include "format/orc/orc_format.h"

namespace skep::orc_format {
namespace {

// Each call encodes in the first slot that is free, so calls that never overlap share one and keep
// their order. Once a call has failed, the file lacks rows, and so every later one fails too.
class Writer final : public FileWriter {
 public:
  Writer(std::unique_ptr<OutputFile> file, const FileSchema& schema)
      : layout_(schema, false), assembler_(std::move(file), layout_) {}

  void Write(const Batch& batch) override {
    if (batch.rows == 0) {
      return;
    }
    Slot& slot = TakeSlot();
    try {
      size_.AddRows(slot.encoder.Add({.children = batch.columns}, batch.rows));
      if (slot.encoder.full()) {
        FinishStripe(slot.encoder);
      }
    } catch (...) {
      Release(slot, std::current_exception());
      throw;
    }
    Release(slot, nullptr);
  }

  std::int64_t EstimatedSize() const override { return size_.Get(); }

  void Report(Warnings& warnings) const override { layout_.clock.Report(layout_.table, warnings); }

  std::int64_t Close() override {
    if (failure_) {
      std::rethrow_exception(failure_);
    }
    for (Slot& slot : slots_) {
      if (!slot.encoder.empty()) {
        FinishStripe(slot.encoder);
      }
    }
    return assembler_.Close({});
  }

 private:
  struct Slot {
    explicit Slot(FileLayout& layout) : encoder(layout) {}

    StripeEncoder encoder;
    bool busy = false;
  };

  // Each slot costs memory and leaves a short stripe, so a file must have earned it.
  static constexpr std::int64_t kPlainBytesPerSlot = 4 << 20;

  Slot& TakeSlot() {
    std::unique_lock lock(slots_mutex_);
    while (!failure_) {
      const auto free = std::ranges::find(slots_, false, &Slot::busy);
      if (free != slots_.end() || size_.plain_size() >= std::ssize(slots_) * kPlainBytesPerSlot) {
        Slot& slot = free != slots_.end() ? *free : slots_.emplace_back(layout_);
        slot.busy = true;
        return slot;
      }
      slot_released_.wait(lock);
    }
    std::rethrow_exception(failure_);
  }

  void Release(Slot& slot, const std::exception_ptr& failure) {
    const std::lock_guard lock(slots_mutex_);
    slot.busy = false;
    if (!failure_) {
      failure_ = failure;
    }
    slot_released_.notify_all();
  }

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

  std::mutex slots_mutex_;
  std::condition_variable slot_released_;
  std::deque<Slot> slots_;
  std::exception_ptr failure_;
};

}  // namespace

std::unique_ptr<FileWriter> MakeWriter(std::unique_ptr<OutputFile> file, const FileSchema& schema) {
  return std::make_unique<Writer>(std::move(file), schema);
}

}  // namespace skep::orc_format
