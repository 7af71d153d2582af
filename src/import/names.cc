#include "import/names.h"

#include <cstdlib>
#include <memory>
#include <set>

#include <fmt/format.h>
#include <utf8proc.h>

#include "base/transformed.h"
#include "types/utf8.h"

namespace skep::importing {
namespace {

// Text that is not UTF-8 stays as it is.
std::string Normalize(std::string_view text, int options) {
  utf8proc_uint8_t* mapped = nullptr;
  const utf8proc_ssize_t size =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text),
                   &mapped, static_cast<utf8proc_option_t>(options | UTF8PROC_STABLE));
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owner(mapped, std::free);
  return std::string(size < 0 ? text : std::string_view(reinterpret_cast<char*>(mapped), size));
}

bool IsMark(std::int32_t code) {
  const utf8proc_category_t category = utf8proc_category(code);
  return category >= UTF8PROC_CATEGORY_MN && category <= UTF8PROC_CATEGORY_ME;
}

bool IsLetterOrDigit(std::int32_t code) {
  const utf8proc_category_t category = utf8proc_category(code);
  return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_ND;
}

// Latin accents, kana's voicing marks, and the vowels of Hangul. Other text is left alone, since
// NFC also replaces some characters that people tell apart.
bool HasSeparateAccent(std::string_view text) {
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    if (byte == 0xCC || byte == 0xCD) {
      return true;
    }
    if (byte == 0xE1 || byte == 0xE3) {
      const std::string_view rest = text.substr(i + 1);
      if (byte == 0xE1 ? rest.starts_with('\x85')
                       : rest.starts_with("\x82\x99") || rest.starts_with("\x82\x9A")) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace

std::string CleanName(std::string_view heading) {
  constexpr std::size_t kLongestName = 120;  // Hive's metastore takes 128 characters.
  const std::string folded =
      Normalize(heading, UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD);
  std::string name;
  for (std::string_view rest = folded; !rest.empty();) {
    const std::string_view character = TakeCharacter(rest);
    const std::int32_t code = CodePointOf(character).value_or(0);
    if (IsMark(code) && (name.empty() || static_cast<unsigned char>(name.back()) < 0x80)) {
      continue;
    }
    if (IsLetterOrDigit(code)) {
      name += character;
    } else if (!name.empty() && !name.ends_with('_')) {
      name += '_';
    }
  }
  name = Normalize(name, UTF8PROC_COMPOSE);
  name.resize(FirstCharacters(name, kLongestName).size());
  return name.ends_with('_') ? name.substr(0, name.size() - 1) : name;
}

std::vector<std::string> DistinctNames(const std::vector<std::string>& headings) {
  std::vector<std::string> names = Transformed(headings, CleanName);
  // A made-up name gives way to a real one, wherever that stands.
  std::set<std::string> taken(names.begin(), names.end());
  std::set<std::string> used = {""};
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (used.insert(names[i]).second) {
      continue;
    }
    const std::string stem = names[i].empty() ? "column" : names[i];
    std::size_t number = names[i].empty() ? i + 1 : 2;
    do {
      names[i] = fmt::format("{}_{}", stem, number++);
    } while (!taken.insert(names[i]).second);
  }
  return names;
}

std::string_view ComposeAccents(std::string_view text, std::string& scratch) {
  if (!HasSeparateAccent(text)) {
    return text;
  }
  scratch = Normalize(text, UTF8PROC_COMPOSE);
  return scratch;
}

}  // namespace skep::importing
