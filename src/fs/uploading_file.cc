#include "fs/uploading_file.h"

#include <deque>
#include <future>
#include <utility>

#include "skep/error.h"

namespace skep {
namespace {

class UploadingFile final : public OutputFile {
 public:
  UploadingFile(ObjectStore& store, std::string path, Encryption at_least, UploadEvents events)
      : store_(store),
        path_(std::move(path)),
        at_least_(std::move(at_least)),
        events_(std::move(events)) {}

  ~UploadingFile() override {
    under_way_.clear();
    try {
      if (upload_ && !failure_) {
        store_.UndoUpload(path_, *upload_);
      }
    } catch (const Error&) {
      return;  // It stays invisible.
    }
  }

  const std::string& path() const override { return path_; }
  std::int64_t size() const override { return size_; }

  void Append(std::string_view bytes) override {
    size_ += std::ssize(bytes);
    while (part_.size() + bytes.size() > PartSize()) {
      const std::size_t room = PartSize() - part_.size();
      part_ += bytes.substr(0, room);
      bytes.remove_prefix(room);
      Guard([&] { SendPart(); });
    }
    part_ += bytes;
  }

  void Close() override {
    Guard([&] {
      if (parts_ == 0) {
        return events_.closed_small(std::move(part_));
      }
      SendPart();
      while (!under_way_.empty()) {
        AwaitPart();
      }
      events_.uploaded(*upload_);
      upload_.reset();
    });
  }

 private:
  static constexpr std::size_t kPartsAtOnce = 3;

  // An upload may have 10,000 parts, which this stretches to 440 GB.
  std::size_t PartSize() const { return (std::size_t{8} << 20) * (1 + parts_ / 1000); }

  // A failure leaves a hole in the file, so it is final.
  void Guard(const std::function<void()>& work) {
    if (failure_) {
      std::rethrow_exception(failure_);
    }
    try {
      work();
    } catch (...) {
      failure_ = std::current_exception();
      throw;
    }
  }

  void SendPart() {
    if (!upload_) {
      events_.starting();
      upload_ = store_.StartUpload(path_, at_least_);
    }
    if (under_way_.size() == kPartsAtOnce) {
      AwaitPart();
    }
    under_way_.push_back(
        std::async(std::launch::async, [this, number = ++parts_, bytes = std::exchange(part_, {})] {
          return store_.UploadPart(path_, upload_->id, number, bytes);
        }));
  }

  void AwaitPart() {
    upload_->parts.push_back(under_way_.front().get());
    under_way_.pop_front();
  }

  ObjectStore& store_;
  const std::string path_;
  const Encryption at_least_;
  const UploadEvents events_;
  std::int64_t size_ = 0;
  std::string part_;
  int parts_ = 0;
  std::exception_ptr failure_;
  std::optional<Upload> upload_;
  std::deque<std::future<std::string>> under_way_;
};

}  // namespace

std::unique_ptr<OutputFile> MakeUploadingFile(ObjectStore& store, std::string path,
                                              Encryption at_least, UploadEvents events) {
  return std::make_unique<UploadingFile>(store, std::move(path), std::move(at_least),
                                         std::move(events));
}

}  // namespace skep
