#include "layout/partition_name.h"

#include <algorithm>
#include <charconv>
#include <optional>

#include <fmt/format.h>

#include "base/strings.h"
#include "functions/cast.h"
#include "skep/error.h"
#include "types/utf8.h"

namespace skep {
namespace {

std::optional<char> TakeEscape(std::string_view& name) {
  constexpr std::size_t kSize = 3;
  unsigned code = 0;
  if (name.size() < kSize || name[0] != '%' ||
      std::from_chars(&name[1], name.data() + kSize, code, 16).ptr != name.data() + kSize) {
    return std::nullopt;
  }
  name.remove_prefix(kSize);
  return static_cast<char>(code);
}

// Arrow, Polars and DuckDB escape the bytes of UTF-8. Hive writes no such escapes, and takes each
// for a character of Latin-1, which is left for those that are not UTF-8.
void AppendEscapedBytes(std::string& text, std::string_view bytes) {
  if (IsValidUtf8(bytes)) {
    text += bytes;
  } else {
    AppendFromLatin1(text, bytes);
  }
}

}  // namespace

std::string EscapePathName(std::string_view text) {
  constexpr std::string_view kEscaped = "\"#%'*/:=?\\[]^{\x7F";
  std::string name;
  for (const char c : text) {
    if (static_cast<unsigned char>(c) < 0x20 || kEscaped.find(c) != std::string_view::npos) {
      name += fmt::format("%{:02X}", static_cast<int>(c));
    } else {
      name += c;
    }
  }
  return name;
}

std::string UnescapePathName(std::string_view name) {
  std::string text;
  while (!name.empty()) {
    std::string escaped;
    while (const std::optional<char> byte = TakeEscape(name)) {
      escaped += *byte;
    }
    AppendEscapedBytes(text, escaped);
    const std::size_t plain = std::min(name.find('%', 1), name.size());
    text += name.substr(0, plain);
    name.remove_prefix(plain);
  }
  return text;
}

std::string FormatPartitionName(std::span<const Field> columns,
                                std::span<const std::string> texts) {
  std::vector<std::string> parts;
  parts.reserve(texts.size());
  for (std::size_t i = 0; i < texts.size(); ++i) {
    parts.push_back(EscapePathName(columns[i].name) + "=" + EscapePathName(texts[i]));
  }
  return Join(parts, "/");
}

std::vector<std::string> PartitionTexts(std::string_view name) {
  std::vector<std::string> texts;
  if (!name.empty()) {
    for (const std::string_view part : Split(name, '/')) {
      texts.push_back(UnescapePathName(part.substr(part.find('=') + 1)));
    }
  }
  return texts;
}

void CheckPartitionNameLength(std::string_view name) {
  constexpr std::size_t kLongest = 255;
  for (const std::string& part : Split(name, '/')) {
    if (part.size() > kLongest) {
      throw Error(
          ErrorCode::kLimitExceeded,
          fmt::format("the partition directory {}... would have a name of more than {} bytes",
                      FirstCharacters(part, 40), kLongest),
          "Check that the partition columns come last in the select list.");
    }
  }
}

std::string PartitionText(const Value& value, const Type& type, std::string_view default_name) {
  std::string text;
  if (value.is_null()) {
    return std::string(default_name);
  }
  if (type.kind() == TypeKind::kChar) {
    AppendPadded(text, value.string(), type.length());
  } else if (type.kind() == TypeKind::kBoolean) {
    text = value.boolean() ? "true" : "false";
  } else {
    text = CastValue(value, type, TypeKind::kString).string();
  }
  if (type.kind() == TypeKind::kDecimal && text.find('.') != std::string::npos) {
    text.erase(text.find_last_not_of('0') + 1);
    text.erase(text.size() - (text.ends_with('.') ? 1 : 0));
  }
  return text.empty() ? std::string(default_name) : text;
}

Value PartitionValue(const std::string& text, const Type& type) {
  // The usual case, which is worth sparing a cast when there are a million partitions.
  if (const auto number = type.IsInteger() ? ParseInt64(text) : std::nullopt) {
    const Int128 bound = Int128{1} << (8 * WidthOf(type.physical()) - 1);
    if (*number >= -bound && *number < bound) {
      return Value::Integer(*number);
    }
  }
  switch (type.kind()) {
    case TypeKind::kString:
      return Value::String(text);
    case TypeKind::kBoolean:  // A cast would take any other text for true.
      if (EqualsIgnoreCase(text, "true") || EqualsIgnoreCase(text, "false")) {
        return Value::Boolean(EqualsIgnoreCase(text, "true"));
      }
      return {};
    default:
      return CastValue(Value::String(text), TypeKind::kString, type);
  }
}

std::vector<Value> PartitionValues(std::span<const Field> columns, std::string_view name) {
  std::vector<Value> values;
  for (const std::string& text : PartitionTexts(name)) {
    values.push_back(PartitionValue(text, columns[values.size()].type));
  }
  return values;
}

}  // namespace skep
