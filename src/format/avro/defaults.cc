#include "format/avro/defaults.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include <nlohmann/json.hpp>

#include "format/avro/binary.h"
#include "types/utf8.h"

namespace skep::avro {
namespace {

using Json = nlohmann::json;
using Kind = Schema::Kind;

// JSON has no such numbers, so Java writes them as strings.
std::optional<double> RealOf(const Json& value) {
  if (value == "NaN") {
    return NAN;
  }
  if (value == "Infinity" || value == "-Infinity") {
    return value == "Infinity" ? INFINITY : -INFINITY;
  }
  return value.is_number() ? std::optional(value.get<double>()) : std::nullopt;
}

// Each character stands for one byte.
std::string BytesOf(std::string_view text) {
  std::string bytes;
  while (!text.empty()) {
    bytes.push_back(static_cast<char>(CodePointOf(TakeCharacter(text)).value_or(0)));
  }
  return bytes;
}

// These return false if the value is not of the type.
bool AppendJson(std::string& out, const Json& value, const Schema& type);

bool AppendText(std::string& out, const std::string& text, const Schema& type) {
  if (type.kind == Kind::kEnum) {
    const auto symbol = std::ranges::find(type.symbols, text);
    AppendLong(out, symbol - type.symbols.begin());
    return symbol != type.symbols.end();
  }
  const std::string bytes = type.kind == Kind::kString ? text : BytesOf(text);
  if (type.kind == Kind::kFixed) {
    out += bytes;
    return std::cmp_equal(bytes.size(), type.size);
  }
  AppendBytes(out, bytes);
  return true;
}

bool AppendRecord(std::string& out, const Json& value, const Schema& type) {
  return std::ranges::all_of(type.fields, [&](const RecordField& field) {
    if (value.contains(field.name)) {
      return AppendJson(out, value[field.name], *field.type);
    }
    const std::optional<std::string> own = EncodedDefault(field);
    out += own.value_or("");
    return own.has_value();
  });
}

bool AppendItems(std::string& out, const Json& value, const Schema& type) {
  if (!value.empty()) {
    AppendLong(out, std::ssize(value));
  }
  for (const auto& item : value.items()) {
    if (type.kind == Kind::kMap) {
      AppendBytes(out, item.key());
    }
    if (!AppendJson(out, item.value(), *type.members[0])) {
      return false;
    }
  }
  AppendLong(out, 0);
  return true;
}

bool AppendFirstBranch(std::string& out, const Json& value, const Schema& type) {
  const std::size_t start = out.size();
  for (std::int64_t branch = 0; branch < std::ssize(type.members); ++branch) {
    AppendLong(out, branch);
    if (AppendJson(out, value, *type.members[branch])) {
      return true;
    }
    out.resize(start);
  }
  return false;
}

bool AppendJson(std::string& out, const Json& value, const Schema& type) {
  switch (type.kind) {
    case Kind::kNull:
      return value.is_null();
    case Kind::kBoolean:
      out.push_back(value == true ? 1 : 0);
      return value.is_boolean();
    case Kind::kInt:
    case Kind::kLong: {
      const std::int64_t number = value.is_number_integer() ? value.get<std::int64_t>() : 0;
      AppendLong(out, number);
      return value.is_number_integer() &&
             (type.kind == Kind::kLong || std::in_range<std::int32_t>(number));
    }
    case Kind::kFloat:
      AppendReal(out, static_cast<float>(RealOf(value).value_or(0)));
      return RealOf(value).has_value();
    case Kind::kDouble:
      AppendReal(out, RealOf(value).value_or(0));
      return RealOf(value).has_value();
    case Kind::kBytes:
    case Kind::kString:
    case Kind::kEnum:
    case Kind::kFixed:
      return value.is_string() && AppendText(out, value, type);
    case Kind::kRecord:
      return value.is_object() && AppendRecord(out, value, type);
    case Kind::kArray:
      return value.is_array() && AppendItems(out, value, type);
    case Kind::kMap:
      return value.is_object() && AppendItems(out, value, type);
    case Kind::kUnion:
      return AppendFirstBranch(out, value, type);
  }
  return false;
}

}  // namespace

std::optional<std::string> EncodedDefault(const RecordField& field) {
  std::string bytes;
  return field.default_json && AppendJson(bytes, Json::parse(*field.default_json), *field.type)
             ? std::optional(bytes)
             : std::nullopt;
}

}  // namespace skep::avro
