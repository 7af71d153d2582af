// Hive's text files: TextInputFormat, with the SerDe that the schema names.

#include "format/text/text_format.h"

#include <array>
#include <utility>

#include "format/text/codec.h"
#include "format/text/dialect.h"
#include "format/text/lzop.h"
#include "format/text/signatures.h"

namespace skep {
namespace text {
namespace {

class TextFiles final : public FormatDriver {
 public:
  std::unique_ptr<FormatScan> StartScan(ReadOptions options) const override {
    return StartTextScan(std::move(options));
  }

  void CheckWritable(const FileSchema& schema) const override { CheckTextWritable(schema); }

  std::string Extension(const FileSchema& schema) const override {
    return std::string(ExtensionOf(OutputCodec(schema.settings)));
  }

  std::unique_ptr<FileWriter> Create(std::unique_ptr<OutputFile> file,
                                     const FileSchema& schema) const override {
    return MakeTextWriter(std::move(file), schema);
  }

  void CheckFile(InputFile& file) const override {
    if (IsLzopIndex(file.path())) {
      return;
    }
    const Codec codec = CodecOfFile(file.path());
    if (codec == Codec::kNone) {
      return RefuseOtherFormats(file);
    }
    std::array<char, 256> start{};
    OpenContent(file, codec)->Read(start);
  }
};

}  // namespace
}  // namespace text

void CheckTextSchema(const FileSchema& schema) {
  const text::Dialect dialect(schema);
}

const FormatDriver& TextDriver() {
  static const text::TextFiles format;
  return format;
}

}  // namespace skep
