// Writing text files.

#include <map>
#include <mutex>
#include <utility>

#include "base/strings.h"
#include "format/losses.h"
#include "format/text/checked_encoder.h"
#include "format/text/compressor.h"
#include "format/text/text_format.h"
#include "skep/error.h"
#include "types/utf8.h"

namespace skep::text {
namespace {

// Large enough that compressing pieces apart costs little, and that writes are few.
constexpr std::size_t kCompressedPieceSize = 800 << 10;
constexpr std::size_t kPlainPieceSize = 64 << 10;

// The first line of a new file that must have a header: the names of the columns.
std::string HeaderLine(const FileSchema& schema, const Dialect& dialect) {
  std::string line = Join(FieldNames(schema.columns),
                          dialect.field_separator.empty() ? " " : dialect.field_separator);
  std::erase_if(line, [](char byte) { return byte == '\n' || byte == '\r'; });
  return line;
}

// Lines gather until they make a piece, which the thread that completes it compresses. Pieces are
// numbered as they are cut and reach the file in that order.
class TextWriter final : public FileWriter {
 public:
  TextWriter(std::unique_ptr<OutputFile> file, const FileSchema& schema)
      : encoder_(schema, Framing::kLines),
        dialect_(encoder_.dialect()),
        codec_(OutputCodec(schema.settings)),
        misfits_(schema.settings),
        file_(std::move(file)),
        output_(codec_, *file_) {
    // Readers will skip this many lines, so they must not be rows.
    if (dialect_.header_lines > 0) {
      pending_ = HeaderLine(schema, dialect_);
      pending_.append(dialect_.header_lines, '\n');
      dialect_.charset.Encode(pending_);
    }
    pending_.insert(0, dialect_.charset.Preamble());
  }

  void Write(const Batch& batch) override {
    std::string lines = encoder_.Encode(batch, misfits_).text;
    std::unique_lock lock(mutex_);
    // Readers skip one byte order mark, which must not be the first value's own.
    if (plain_size_ == 0 && pending_.empty() && lines.starts_with(kByteOrderMark)) {
      pending_ = kByteOrderMark;
    }
    plain_size_ += static_cast<std::int64_t>(lines.size());
    if (pending_.empty()) {
      pending_ = std::move(lines);
    } else {
      pending_ += lines;
    }
    if (pending_.size() >= (codec_ == Codec::kNone ? kPlainPieceSize : kCompressedPieceSize)) {
      Flush(lock);
    }
  }

  std::int64_t EstimatedSize() const override {
    const std::scoped_lock lock(mutex_);
    if (plain_written_ == 0) {
      return plain_size_;
    }
    return static_cast<std::int64_t>(Int128{plain_size_} * file_->size() / plain_written_);
  }

  std::int64_t Close() override {
    std::unique_lock lock(mutex_);
    std::string footer(dialect_.footer_lines, '\n');
    dialect_.charset.Encode(footer);
    pending_ += footer;
    if (!pending_.empty()) {
      Flush(lock);
    }
    Check(pieces_written_ == pieces_cut_, "a text file is not closed after a failed write");
    output_.Finish();
    const std::int64_t size = file_->size();
    file_->Close();
    return size;
  }

  void Report(Warnings& warnings) const override { misfits_.Report(warnings); }

 private:
  void Flush(std::unique_lock<std::mutex>& lock) {
    const std::size_t number = pieces_cut_++;
    std::string text = std::exchange(pending_, {});
    lock.unlock();
    Piece piece = Compress(codec_, std::move(text));
    lock.lock();
    ready_.emplace(number, std::move(piece));
    // A piece whose write fails is gone, which stops all those after it.
    while (const auto next = ready_.extract(pieces_written_)) {
      output_.Append(next.mapped());
      plain_written_ += static_cast<std::int64_t>(next.mapped().plain_size);
      ++pieces_written_;
    }
  }

  const CheckedEncoder encoder_;
  const Dialect& dialect_;
  const Codec codec_;
  Misfits misfits_;

  mutable std::mutex mutex_;
  std::unique_ptr<OutputFile> file_;
  PieceWriter output_;
  std::string pending_;
  std::map<std::size_t, Piece> ready_;  // Waiting for an earlier piece.
  std::size_t pieces_cut_ = 0;
  std::size_t pieces_written_ = 0;
  std::int64_t plain_size_ = 0;
  std::int64_t plain_written_ = 0;
};

}  // namespace

void CheckTextWritable(const FileSchema& schema) {
  const CheckedEncoder encoder(schema, Framing::kLines);
  OutputCodec(schema.settings);
}

std::unique_ptr<FileWriter> MakeTextWriter(std::unique_ptr<OutputFile> file,
                                           const FileSchema& schema) {
  return std::make_unique<TextWriter>(std::move(file), schema);
}

FileSchema WholeLinesSchema(const FileSchema& schema) {
  const Dialect dialect(schema);
  FileSchema lines{.table = schema.table,
                   .columns = {{HeaderLine(schema, dialect), TypeKind::kString}},
                   .properties = {{"serialization.last.column.takes.rest", "true"},
                                  {"serialization.null.format", "\n"},  // Which no line can be.
                                  {"skip.header.line.count", std::to_string(dialect.header_lines)},
                                  {"skip.footer.line.count", std::to_string(dialect.footer_lines)}},
                   .settings = schema.settings};
  lines.settings.Unset("skep.text.strict");
  // Any other charset's lines can be found, and copied, as bytes.
  if (dialect.charset.IsWide()) {
    lines.properties.emplace("serialization.encoding", dialect.charset.name());
  }
  if (dialect.lossless) {
    lines.properties.emplace(kLosslessReads, "true");
  }
  return lines;
}

}  // namespace skep::text
