// Turns rows into text with the table's SerDe and charset, and refuses what would not read back.
#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "format/text/line_encoder.h"

namespace skep::text {

// A writer's values that will not read back. Safe to share between threads.
class Misfits {
 public:
  explicit Misfits(const Settings& settings);

  // Throws if there is one, unless the settings allow values to be lost.
  void Note(std::optional<Misfit> misfit);
  void Report(Warnings& warnings) const;

 private:
  const bool are_allowed_;
  mutable std::mutex mutex_;
  std::optional<Misfit> first_;
};

// Safe to share between threads.
class CheckedEncoder {
 public:
  // Throws if the SerDe cannot write such rows.
  CheckedEncoder(FileSchema schema, Framing framing);

  const Dialect& dialect() const { return dialect_; }

  // With Framing::kLines, only the result's text is meant to be used.
  EncodedLines Encode(const Batch& batch, Misfits& misfits) const;

 private:
  bool EncodeCharacters(EncodedLines& lines) const;
  std::optional<Misfit> Recode(EncodedLines& lines) const;

  const FileSchema schema_;
  const Dialect dialect_;
  const std::unique_ptr<const LineEncoder> encoder_;
};

}  // namespace skep::text
