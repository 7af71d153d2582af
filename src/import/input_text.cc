#include "import/input_text.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "base/strings.h"
#include "format/text/findings.h"
#include "format/text/line_blocks.h"
#include "format/text/signatures.h"
#include "fs/ranged_file.h"
#include "fs/trees.h"
#include "types/utf8.h"

namespace skep::importing {
namespace {

constexpr std::size_t kWindowSize = 1 << 20;

text::Codec FindCodec(InputFile& file) {
  using text::Signature;
  const auto refuse = [&](std::string_view what, const char* hint) {
    return Error(ErrorCode::kUnsupported,
                 fmt::format("{} is {}, which cannot be imported", file.path(), what), hint);
  };
  switch (text::SignatureOf(file)) {
    case Signature::kGzip:
      return text::Codec::kGzip;
    case Signature::kBzip2:
      return text::Codec::kBzip2;
    case Signature::kZstd:
      return text::Codec::kZstd;
    case Signature::kLz4:
      return text::Codec::kLz4;
    case Signature::kLzop:
      return text::Codec::kLzop;
    case Signature::kSnappyFrames:
      return text::Codec::kSnappyFrames;
    case Signature::kXz:
      throw refuse("compressed with xz", "Decompress it first.");
    case Signature::kZip:
      throw refuse("a zip archive or a spreadsheet", "Unpack it, or save the sheet as CSV.");
    default:
      break;
  }
  // The others have no magic bytes. A browser may have unpacked a .gz file and kept its name.
  const text::Codec named = text::CodecOfFile(ToLower(file.path()));
  return named == text::Codec::kGzip ? text::Codec::kNone : named;
}

std::optional<std::string> MarkedEncoding(InputFile& file, text::Codec codec) {
  using std::string_view_literals::operator""sv;
  std::string head(4, '\0');
  head.resize(text::OpenContent(file, codec)->Read(head));
  if (head == "\xFF\xFE\0\0"sv || head == "\0\0\xFE\xFF"sv) {
    return "UTF-32";
  }
  if (head.starts_with("\xFF\xFE") || head.starts_with("\xFE\xFF")) {
    return "UTF-16";
  }
  return head.starts_with(kByteOrderMark) ? std::optional<std::string>("UTF-8") : std::nullopt;
}

Charset FindCharset(const std::string& name) {
  const std::optional<Charset> charset = Charset::Find(name);
  if (!charset) {
    throw Error(ErrorCode::kInvalid, "there is no encoding called " + QuoteString(name),
                "Name one such as UTF-8, UTF-16, windows-1252, GBK or Shift_JIS.");
  }
  return *charset;
}

// A small file is read once, however many things want to know how it begins.
std::unique_ptr<InputFile> OpenForText(FileSystem& fs, const std::string& path) {
  constexpr std::int64_t kSmall = 64 << 10;
  std::unique_ptr<InputFile> file = fs.Open(path);
  if (file->size() > kSmall) {
    return file;
  }
  return MakeRangedFile(path, file->size(), ReadStart(*file), nullptr);
}

}  // namespace

std::string Place::ToString() const {
  return fmt::format("{} line {}", path, line);
}

InputText::InputText(const Context& context, const FileInfo& file)
    : context_(context), file_(OpenForText(context.fs, file.path)) {
  const text::Codec codec = FindCodec(*file_);
  is_named_for_codec_ = file.path.ends_with(text::ExtensionOf(codec));
  const std::optional<std::string> encoding =
      context.options.encoding ? context.options.encoding : MarkedEncoding(*file_, codec);
  charset_ = FindCharset(encoding.value_or("UTF-8"));
  stream_ = text::OpenContent(*file_, codec, charset_);
  // Clearing a whole window would cost more than reading a small file.
  Fetch(std::min<std::size_t>(file_->size() + 1, kWindowSize));
  while (!at_end_ && buffer_.size() < kWindowSize) {
    Fetch(std::min(4 * buffer_.size(), kWindowSize - buffer_.size()));
  }
  // UTF-16 often passes for UTF-8, with a zero beside each letter.
  if (!encoding && buffer_.find('\0') != std::string::npos) {
    throw Error(ErrorCode::kInvalid,
                file.path + " has zero bytes, and no byte order mark that tells its encoding",
                "Name it, such as --encoding UTF-16LE, which Windows uses, UTF-16BE or UTF-32LE. "
                "If the zeros are part of the text, give --encoding UTF-8.");
  }
  start_ = buffer_.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
}

bool InputText::ReadMore() {
  if (at_end_ || unread().size() >= text::kMaxLineSize) {
    return false;
  }
  buffer_.erase(0, std::exchange(start_, 0));
  // Doubling keeps the work on a long record linear.
  Fetch(std::max(kWindowSize, buffer_.size()));
  return true;
}

void InputText::Fetch(std::size_t wanted) {
  context_.cancellation.ThrowIfRequested();
  const std::size_t kept = buffer_.size();
  buffer_.resize(kept + wanted);
  const std::size_t fetched = stream_->Read(std::span(buffer_).subspan(kept));
  buffer_.resize(kept + fetched);
  at_end_ = fetched < wanted;
}

void InputText::Consume(std::size_t size) {
  const std::string_view taken = unread().substr(0, size);
  if (!IsValidUtf8(taken)) {
    RefuseBytes(taken);
  }
  line_ += CountLineEnds(taken);
  start_ += size;
}

void InputText::SkipLines(std::int64_t count) {
  while (count > 0) {
    const std::size_t size = FirstLineSize(unread());
    if (size == unread().size() && ReadMore()) {
      continue;
    }
    if (size == 0) {
      return;
    }
    start_ += size;
    ++line_;
    --count;
  }
}

void InputText::RefuseBytes(std::string_view text) const {
  Place bad = place();
  while (IsValidUtf8(text.substr(0, FirstLineSize(text)))) {
    text.remove_prefix(FirstLineSize(text));
    ++bad.line;
  }
  throw Error(ErrorCode::kInvalid,
              fmt::format("{} is not {} text: {}", bad.ToString(), charset_.name(),
                          text::QuoteSample(text.substr(0, text.find_first_of("\r\n")))),
              "Name the file's encoding, such as --encoding windows-1252, which Excel uses in "
              "western Europe and the Americas, or windows-1251, GBK or Shift_JIS.");
}

std::int64_t CountLineEnds(std::string_view text) {
  std::int64_t count = std::ranges::count(text, '\n');
  for (std::size_t at = text.find('\r'); at < text.size(); at = text.find('\r', at + 1)) {
    count += text.substr(at).starts_with("\r\n") ? 0 : 1;
  }
  return count;
}

std::size_t FirstLineSize(std::string_view text) {
  const std::size_t end = text.find_first_of("\r\n");
  if (end == std::string_view::npos) {
    return text.size();
  }
  return end + (text.substr(end).starts_with("\r\n") ? 2 : 1);
}

}  // namespace skep::importing
