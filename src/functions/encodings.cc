// Numbers in other bases, and bytes in other encodings.
#include <charconv>

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <fmt/format.h>

#include "base/strings.h"
#include "functions/charset.h"
#include "functions/families.h"
#include "types/utf8.h"
#include "types/value_text.h"

namespace skep {
namespace {

using enum TypeKind;

void AppendInBase(std::string& out, std::uint64_t value, int base) {
  char digits[64];
  char* const end = std::to_chars(digits, std::end(digits), value, base).ptr;
  std::transform(digits, end, digits, absl::ascii_toupper);
  out.append(digits, end);
}

Kernel InBase(int base) {
  return Strict([base](std::string& out, std::int64_t value) { AppendInBase(out, value, base); });
}

BoundFunction BindHex(const FunctionCall& call) {
  RequireCount(call, 1, 1);
  if (TypeOf(call, 0).IsInteger()) {
    return Bound(call, {kBigInt}, kString, InBase(16));
  }
  return Fixed({kString}, kString, Strict([](std::string& out, Text bytes) {
                 out = absl::AsciiStrToUpper(absl::BytesToHexString(bytes));
               }))(call);
}

bool AppendUnhexed(std::string& out, Text text) {
  return absl::HexStringToBytes(std::string(text.size() % 2, '0').append(text), &out);
}

// As in MySQL: the number has 64 bits, and is unsigned unless `to` is negative.
bool AppendConverted(std::string& out, Text text, int from, int to) {
  if (from < 2 || from > 36 || to < -36 || to > 36 || std::abs(to) < 2 || text.empty()) {
    return false;
  }
  bool negative = text.starts_with('-');
  std::uint64_t value = 0;
  if (std::from_chars(text.begin() + (negative ? 1 : 0), text.end(), value, from).ec ==
      std::errc::result_out_of_range) {
    value = ~std::uint64_t{0};
  }
  const bool top_bit = value >> 63 != 0;
  if (to > 0 && negative) {
    value = top_bit ? ~std::uint64_t{0} : -value;
  } else if (to < 0 && top_bit) {
    value = -value;
    negative = true;
  }
  out += negative && to < 0 ? "-" : "";
  AppendInBase(out, value, std::abs(to));
  return true;
}

// Skips whatever is not Base64.
void AppendUnbase64(std::string& out, Text text) {
  std::ranges::copy_if(text.substr(0, text.find('=')), std::back_inserter(out), IsBase64Digit);
  out = *DecodeBase64(out);
}

Charset RequireCharset(Text function, Text name) {
  std::optional<Charset> charset = Charset::Find(name);
  if (!charset) {
    ThrowInvalidArgument(function, fmt::format("there is no character set {}", QuoteString(name)));
  }
  return std::move(*charset);
}

// `exact` makes an error of what would otherwise be replaced.
void AppendEncoded(std::string& out, Text text, const Charset& charset, bool exact) {
  if (charset.IsUtf8() || IsValidUtf8(text)) {
    out = text;
  } else {
    for (Text rest = text; !rest.empty();) {
      AppendCodePoint(out, CodePointOf(TakeCharacter(rest)).value_or(0xFFFD));
    }
  }
  if (charset.name() == "UTF-16" && !out.empty()) {
    out.insert(0, kByteOrderMark);
  }
  if (charset.Encode(out) || !exact) {
    return;
  }
  while (!text.empty()) {
    std::string character(TakeCharacter(text));
    const std::int32_t code = CodePointOf(character).value_or(0xFFFD);
    if (!charset.Encode(character)) {
      ThrowInvalidArgument("encode",
                           fmt::format("{} has no character U+{:04X}", charset.name(), code));
    }
  }
}

void AppendDecoded(std::string& out, Text bytes, const Charset& charset, bool exact) {
  if (charset.IsUtf8()) {
    out += bytes;
  } else if (CharsetDecoder(charset, kReplacementCharacter).Append(bytes, /*last=*/true, out) > 0 &&
             exact) {
    ThrowInvalidArgument("decode", fmt::format("the bytes are not valid {}", charset.name()));
  }
}

// As in Hive, only a constant character set is strict.
Binder Recoding(TypeKind from, TypeKind to,
                void (*append)(std::string&, Text, const Charset&, bool exact)) {
  return [=](const FunctionCall& call) {
    RequireCount(call, 2, 2);
    const auto find = [function = from == kString ? "encode" : "decode"](Text name) {
      return RequireCharset(function, name);
    };
    auto recode = [=, exact = call.arguments[1].constant.has_value(), last = LastUsed<Charset>()](
                      std::string& out, Text text, Text name) mutable {
      append(out, text, last.Get(name, find), exact);
    };
    return Fixed({from, kString}, to, Strict(std::move(recode)))(call);
  };
}

}  // namespace

void AddEncodings(Family family) {
  family.Scalar("bin", "bin(n)", "An integer in base 2.", Fixed({kBigInt}, kString, InBase(2)));
  family.Scalar("hex", "hex(x)", "An integer in base 16, or two hex digits for each byte of text.",
                BindHex);
  family.Scalar("unhex", "unhex(text)", "The bytes that hex digits spell, or NULL.",
                Fixed({kString}, kBinary, Strict(AppendUnhexed)));
  family.Scalar("conv", "conv(digits, from_base, to_base)",
                "A number in another base. It is unsigned unless to_base is negative.",
                Fixed({kString, kInt, kInt}, kString, Strict(AppendConverted)));
  family.Scalar("base64", "base64(binary)", "The bytes in Base64.",
                Fixed({kBinary}, kString, Strict(AppendBase64)));
  family.Scalar("unbase64", "unbase64(text)", "The bytes that Base64 text spells.",
                Fixed({kString}, kBinary, Strict(AppendUnbase64)));
  family.Scalar("encode", "encode(text, charset)",
                "The bytes of text in a character set such as UTF-16, windows-1252 or GBK.",
                Recoding(kString, kBinary, AppendEncoded));
  family.Scalar("decode", "decode(binary, charset)", "Reverses encode.",
                Recoding(kBinary, kString, AppendDecoded));
}

}  // namespace skep
