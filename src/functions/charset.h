// Text encodings other than UTF-8, by the names that Java or iconv give them.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace skep {

// Cheap to copy, and safe to share between threads.
class Charset {
 public:
  Charset() = default;  // UTF-8
  static std::optional<Charset> Find(std::string_view name);

  const std::string& name() const { return name_; }
  bool IsUtf8() const { return name_ == "UTF-8"; }
  // UTF-16 and UTF-32, whose lines cannot be found before they are decoded.
  bool IsWide() const { return unit_size_ > 1; }

  // From UTF-8. Characters that the charset lacks become '?', as in Java, or one like them.
  // Returns whether the result decodes to the same text.
  bool Encode(std::string& text) const;
  // What a new file starts with.
  std::string Preamble() const;

 private:
  friend class CharsetDecoder;

  bool NeedsByteOrderMark() const { return name_ == "UTF-16" || name_ == "UTF-32"; }

  std::string name_ = "UTF-8";
  std::size_t unit_size_ = 1;
  // Whether iconv makes one character of a letter and the accent after it. Java keeps two.
  bool joins_accents_ = false;
};

// Turns the bytes of one file or value into UTF-8, a piece at a time.
class CharsetDecoder {
 public:
  // `replacement` stands in for what is not valid in the charset.
  CharsetDecoder(Charset charset, std::string_view replacement);

  // Takes what it decodes off `bytes`: all of them if they are the `last`, and otherwise all but an
  // unfinished character. Returns the number of replacements.
  std::size_t Append(std::string_view& bytes, bool last, std::string& out);

 private:
  Charset charset_;
  std::string_view replacement_;
  std::shared_ptr<void> converter_;
};

}  // namespace skep
