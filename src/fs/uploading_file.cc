#include "fs/uploading_file.h"

#include <algorithm>
#include <deque>
#include <future>
#include <utility>

#include "skep/error.h"

namespace skep {
namespace {

// An upload whose start and parts are under way. Destroying it waits for them.
class PartSender {
 public:
  PartSender(ObjectStore& store, const std::string& path, const Encryption& at_least)
      : store_(store),
        path_(path),
        started_(
            std::async(std::launch::async, &ObjectStore::StartUpload, &store, path, at_least)) {}

  std::size_t parts() const { return tags_.size() + under_way_.size(); }
  std::size_t parts_under_way() const { return under_way_.size(); }

  void Send(std::string bytes) {
    if (under_way_.size() == kPartsAtOnce) {
      AwaitPart();
    }
    const int number = static_cast<int>(parts()) + 1;
    under_way_.push_back(std::async(
        std::launch::async, [this, started = started_, number, held = std::move(bytes)]() mutable {
          const std::string part = std::move(held);  // Freed now, and not with the future.
          return store_.UploadPart(path_, started.get().id, number, part);
        }));
  }

  Upload Await() {
    while (!under_way_.empty()) {
      AwaitPart();
    }
    Upload upload = started_.get();
    upload.parts = tags_;
    return upload;
  }

  void Undo() {
    under_way_.clear();
    store_.UndoUpload(path_, started_.get());
  }

 private:
  static constexpr std::size_t kPartsAtOnce = 3;

  void AwaitPart() {
    tags_.push_back(under_way_.front().get());
    under_way_.pop_front();
  }

  ObjectStore& store_;
  const std::string path_;
  const std::shared_future<Upload> started_;
  std::vector<std::string> tags_;
  std::deque<std::future<std::string>> under_way_;
};

class UploadingFile final : public OutputFile {
 public:
  UploadingFile(ObjectStore& store, std::string path, Encryption at_least, UploadEvents events)
      : store_(store),
        path_(std::move(path)),
        at_least_(std::move(at_least)),
        events_(std::move(events)) {}

  ~UploadingFile() override {
    try {
      if (sender_ && !failure_) {
        sender_->Undo();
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
      if (!sender_) {
        return events_.closed_small(std::move(part_));
      }
      SendPart();
      const std::size_t bytes =
          std::min<std::size_t>(sender_->parts_under_way() * PartSize(), size_);
      events_.closed_large(bytes, [sender = std::move(sender_)] { return sender->Await(); });
    });
  }

 private:
  // An upload may have 10,000 parts, which this stretches to 440 GB.
  std::size_t PartSize() const {
    return (std::size_t{8} << 20) * (1 + (sender_ ? sender_->parts() : 0) / 1000);
  }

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
    if (!sender_) {
      events_.starting();
      sender_ = std::make_shared<PartSender>(store_, path_, at_least_);
    }
    sender_->Send(std::exchange(part_, {}));
  }

  ObjectStore& store_;
  const std::string path_;
  const Encryption at_least_;
  const UploadEvents events_;
  std::int64_t size_ = 0;
  std::string part_;
  std::exception_ptr failure_;
  std::shared_ptr<PartSender> sender_;  // From the first part until Close.
};

}  // namespace

std::unique_ptr<OutputFile> MakeUploadingFile(ObjectStore& store, std::string path,
                                              Encryption at_least, UploadEvents events) {
  return std::make_unique<UploadingFile>(store, std::move(path), std::move(at_least),
                                         std::move(events));
}

}  // namespace skep
