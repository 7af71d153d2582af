#include "format/text/checked_encoder.h"

#include <utility>

#include <fmt/format.h>

#include "format/losses.h"
#include "types/utf8.h"

namespace skep::text {
namespace {

std::unique_ptr<LineEncoder> MakeEncoder(const FileSchema& schema, const Dialect& dialect) {
  if (dialect.IsLazy()) {
    return MakeDelimitedEncoder(schema, dialect);
  }
  if (dialect.IsJson()) {
    return MakeJsonEncoder(schema, dialect);
  }
  return dialect.IsRegex() ? MakeRegexEncoder(schema, dialect) : MakeCsvEncoder(schema, dialect);
}

}  // namespace

Misfits::Misfits(const Settings& settings) : are_allowed_(settings.Flag(kLossyWrites)) {}

void Misfits::Note(std::optional<Misfit> misfit) {
  if (!misfit) {
    return;
  }
  if (!are_allowed_) {
    throw Error(ErrorCode::kInvalid, misfit->problem,
                fmt::format("{}\nTo write them all the same, as Hive does: SET {}=true;",
                            misfit->remedy, kLossyWrites));
  }
  const std::scoped_lock lock(mutex_);
  if (!first_) {
    first_ = std::move(misfit);
  }
}

void Misfits::Report(Warnings& warnings) const {
  const std::scoped_lock lock(mutex_);
  if (first_) {
    warnings.Add(fmt::format("{}. {}", first_->problem, first_->remedy));
  }
}

CheckedEncoder::CheckedEncoder(FileSchema schema, Framing framing)
    : schema_(std::move(schema)),
      dialect_(schema_, framing),
      encoder_(MakeEncoder(schema_, dialect_)) {}

EncodedLines CheckedEncoder::Encode(const Batch& batch, Misfits& misfits) const {
  constexpr std::size_t kUsualFieldSize = 12;
  EncodedLines lines;
  lines.text.reserve(batch.rows * batch.columns.size() * kUsualFieldSize);
  lines.ends.reserve(batch.rows);
  misfits.Note(encoder_->Encode(batch, lines));
  misfits.Note(Recode(lines));
  return lines;
}

// From UTF-8 to the table's charset. False if that lacks some character.
bool CheckedEncoder::EncodeCharacters(EncodedLines& lines) const {
  if (dialect_.framing == Framing::kLines || dialect_.charset.IsUtf8()) {
    return dialect_.charset.Encode(lines.text);
  }
  bool has_all = true;
  EncodedLines encoded;
  for (std::size_t i = 0; i < lines.ends.size(); ++i) {
    std::string record(lines[i]);
    has_all = dialect_.charset.Encode(record) && has_all;
    encoded.text += record;
    encoded.End();
  }
  lines = std::move(encoded);
  return has_all;
}

std::optional<Misfit> CheckedEncoder::Recode(EncodedLines& lines) const {
  const Charset& charset = dialect_.charset;
  if (!EncodeCharacters(lines)) {
    return Misfit{fmt::format("values written to {} hold characters that {} lacks, and will not "
                              "read back as they were written",
                              schema_.table, charset.name()),
                  "Choose another serialization.encoding, such as UTF-8."};
  }
  if (charset.IsUtf8() && !dialect_.KeepsBytes() && !IsValidUtf8(lines.text)) {
    return Misfit{
        fmt::format("values written to {} hold bytes that are not UTF-8, which {} cannot keep",
                    schema_.table, dialect_.IsJson() ? "JSON" : "its SerDe"),
        dialect_.IsJson()
            ? "For BINARY, set the SerDe property 'json.binary.format'='base64' and write again."
            : "Write base64(value), or store the table as ORC, Parquet or delimited text."};
  }
  return std::nullopt;
}

}  // namespace skep::text
