#include "functions/charset.h"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <utility>
#include <vector>

#include "base/strings.h"
#include "types/utf8.h"

namespace skep {
namespace {

// Null if iconv lacks one of the two.
std::shared_ptr<void> OpenConverter(const std::string& from, const std::string& to) {
  iconv_t converter = iconv_open(to.c_str(), from.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    return nullptr;
  }
  return {converter, iconv_close};
}

// Converts until `bytes` are used up, and returns 0; or else EILSEQ or EINVAL.
int ConvertValid(void* converter, std::string_view& bytes, std::string& out) {
  constexpr std::size_t kStep = 4096;
  std::array<char, 4 * kStep> converted;
  while (!bytes.empty()) {
    char* in = const_cast<char*>(bytes.data());
    std::size_t in_left = bytes.size();
    char* next = converted.data();
    std::size_t room = converted.size();
    const bool failed = iconv(converter, &in, &in_left, &next, &room) == std::size_t(-1);
    const int error = failed ? errno : 0;
    out.append(converted.data(), next);
    bytes.remove_prefix(bytes.size() - in_left);
    if (failed && error != E2BIG) {
      return error;
    }
  }
  return 0;
}

// Some charsets hold a character back, or have a shift state to leave.
void FinishConversion(void* converter, std::string& out) {
  std::array<char, 32> rest;
  char* next = rest.data();
  std::size_t room = rest.size();
  iconv(converter, nullptr, nullptr, &next, &room);
  out.append(rest.data(), next);
}

// As ConvertValid, but no byte affects the next.
int ConvertEachByte(void* converter, std::string_view& bytes, std::string& out) {
  for (; !bytes.empty(); bytes.remove_prefix(1)) {
    std::string_view byte = bytes.substr(0, 1);
    if (const int error = ConvertValid(converter, byte, out)) {
      return error;
    }
    FinishConversion(converter, out);
  }
  return 0;
}

// What iconv may call it, the likeliest first.
std::vector<std::string> IconvNames(std::string_view java_name) {
  // iconv's own Shift JIS has a yen sign where Java's has the backslash.
  constexpr auto kAliases = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"UTF8", "UTF-8"},
      {"UTF16", "UTF-16"},
      {"UTF16LE", "UTF-16LE"},
      {"UTF16BE", "UTF-16BE"},
      {"UTF32", "UTF-32"},
      {"UNICODE", "UTF-16"},
      {"UNICODEBIGUNMARKED", "UTF-16BE"},
      {"UNICODELITTLEUNMARKED", "UTF-16LE"},
      {"LATIN1", "ISO-8859-1"},
      {"LATIN9", "ISO-8859-15"},
      {"ISO2022JP", "ISO-2022-JP"},
      {"JIS", "ISO-2022-JP"},
      {"KSC5601", "EUC-KR"},
      {"KSC56011987", "EUC-KR"},
      {"SJIS", "CP932"},
      {"SHIFTJIS", "CP932"},
      {"WINDOWS31J", "CP932"},
      {"TIS620", "TIS-620"},
  });
  std::string name = ToUpper(Trim(java_name));
  std::ranges::replace(name, '_', '-');
  name.erase(0, name.starts_with("X-") ? 2 : 0);
  std::string bare = name;
  std::erase(bare, '-');
  for (const auto& [alias, known] : kAliases) {
    if (bare == alias) {
      return {std::string(known)};
    }
  }
  if (bare.starts_with("ISO8859") || bare.starts_with("8859")) {
    return {"ISO-8859-" + bare.substr(bare.find("8859") + 4), name};
  }
  for (const std::string_view maker : {"MS", "MSWIN", "WINDOWS", "IBM", "CP", ""}) {
    if (const auto page =
            bare.starts_with(maker) ? ParseInt64(bare.substr(maker.size())) : std::nullopt) {
      return {name, "CP" + std::to_string(*page), "IBM-" + std::to_string(*page)};
    }
  }
  return {name, bare};
}

}  // namespace

std::optional<Charset> Charset::Find(std::string_view name) {
  Charset charset;
  const std::vector<std::string> names = IconvNames(name);
  if (names[0] == charset.name_) {
    return charset;
  }
  const auto known = std::ranges::find_if(names, [](const std::string& candidate) {
    // iconv takes these for the locale's charset, and options after a slash.
    const bool special =
        candidate.empty() || candidate == "CHAR" || candidate.find('/') != std::string::npos;
    return !special && OpenConverter(candidate, "UTF-8");
  });
  if (known == names.end()) {
    return std::nullopt;
  }
  charset.name_ = *known;
  std::string line_end = "\n";
  charset.Encode(line_end);
  charset.unit_size_ = std::max<std::size_t>(line_end.size(), 1);
  const std::string_view canonical = iconv_canonicalize(known->c_str());
  charset.joins_accents_ = canonical == "CP1255" || canonical == "CP1258" || canonical == "TCVN";
  return charset;
}

bool Charset::Encode(std::string& text) const {
  if (IsUtf8()) {
    return true;
  }
  const std::shared_ptr<void> converter =
      OpenConverter("UTF-8", NeedsByteOrderMark() ? name_ + "BE" : name_);
  std::string encoded;
  encoded.reserve(text.size() * unit_size_);
  bool is_exact = true;
  for (std::string_view rest = text; ConvertValid(converter.get(), rest, encoded) != 0;) {
    is_exact = false;
    rest.remove_prefix(std::max<std::size_t>(FirstCharacters(rest, 1).size(), 1));
    std::string_view question_mark = "?";
    ConvertValid(converter.get(), question_mark, encoded);
  }
  FinishConversion(converter.get(), encoded);
  // A charset of several bytes may give two characters one code, as Shift JIS does to the yen sign
  // and the backslash, and iconv does not count that as a failure.
  if (is_exact && !joins_accents_ && !IsWide() && !IsAscii(text)) {
    std::string decoded;
    std::string_view bytes = encoded;
    CharsetDecoder(*this, kReplacementCharacter).Append(bytes, /*last=*/true, decoded);
    is_exact = decoded == text;
  }
  text = std::move(encoded);
  return is_exact;
}

std::string Charset::Preamble() const {
  std::string mark(NeedsByteOrderMark() ? kByteOrderMark : "");
  Encode(mark);
  return mark;
}

CharsetDecoder::CharsetDecoder(Charset charset, std::string_view replacement)
    : charset_(std::move(charset)), replacement_(replacement) {}

std::size_t CharsetDecoder::Append(std::string_view& bytes, bool last, std::string& out) {
  if (!converter_) {
    // With no mark, Java takes the big end to come first, and iconv the machine's.
    const bool marked =
        bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF") ||
        (charset_.unit_size_ == 4 && bytes.starts_with(std::string_view("\0\0\xFE\xFF", 4)));
    const bool big_endian = charset_.NeedsByteOrderMark() && !marked;
    converter_ = OpenConverter(charset_.name_ + (big_endian ? "BE" : ""), "UTF-8");
  }
  const auto convert = charset_.joins_accents_ ? ConvertEachByte : ConvertValid;
  std::size_t replaced = 0;
  while (const int error = convert(converter_.get(), bytes, out)) {
    if (error == EINVAL && !last) {
      break;
    }
    bytes.remove_prefix(std::min(charset_.unit_size_, bytes.size()));
    out += replacement_;
    ++replaced;
  }
  return replaced;
}

}  // namespace skep
