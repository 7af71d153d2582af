#include "format/text/record_blocks.h"

#include <utility>

#include "types/utf8.h"

namespace skep::text {
namespace {

class RecordBlocks final : public BlockSource {
 public:
  RecordBlocks(std::unique_ptr<RecordSource> records, const Dialect& dialect, bool starts_file)
      : records_(std::move(records)),
        dialect_(dialect),
        decoder_(dialect.charset, kReplacementCharacter),
        starts_file_(starts_file) {}

  std::optional<Block> Next() override {
    // Small enough to stay in the processor's cache, and for the allocator to reuse.
    constexpr std::size_t kUsualSize = 96 << 10;
    const auto text = std::make_shared<std::string>();
    text->reserve(kUsualSize + kUsualSize / 8);
    const bool keeps_bytes = dialect_.KeepsBytes();
    std::size_t replacements = 0;
    sizes_.clear();
    while (text->size() < kUsualSize) {
      std::optional<std::string_view> record = records_->Next();
      if (!record) {
        break;
      }
      const std::size_t start = text->size();
      if (keeps_bytes || (dialect_.charset.IsUtf8() && IsValidUtf8(*record))) {
        *text += *record;
      } else {
        replacements += decoder_.Append(*record, /*last=*/true, *text);
      }
      sizes_.push_back(text->size() - start);
      *text += '\n';
    }
    if (sizes_.empty()) {
      return std::nullopt;
    }
    const std::size_t size = text->size();
    text->append(kBlockPadding, '\0');
    return Block{text, {text->data(), size}, replacements > 0, std::nullopt, sizes_};
  }

  bool starts_file() const override { return starts_file_; }

 private:
  const std::unique_ptr<RecordSource> records_;
  const Dialect& dialect_;
  CharsetDecoder decoder_;
  const bool starts_file_;
  std::vector<std::uint32_t> sizes_;
};

}  // namespace

std::unique_ptr<BlockSource> BlocksOfRecords(std::unique_ptr<RecordSource> records,
                                             const Dialect& dialect, bool starts_file) {
  return std::make_unique<RecordBlocks>(std::move(records), dialect, starts_file);
}

}  // namespace skep::text
