// Hiding letters, digits and parts of dates.
#include "functions/digests.h"
#include "functions/families.h"
#include "functions/letters.h"
#include "types/datetime.h"
#include "types/utf8.h"
#include "types/value_text.h"

namespace skep {
namespace {

using enum TypeKind;

enum class Extent { kAll, kFirst, kLast, kAllButFirst, kAllButLast };

// The arguments after the value and the count. Each is a constant; -1 means "leave it".
enum Option : std::size_t {
  kUpper,
  kLower,
  kDigit,
  kOther,
  kNumber,
  kDay,
  kMonth,
  kYear,
  kOptions
};
constexpr std::array<Text, kOptions> kDefaultOptions = {"X", "x", "n", "-1", "1", "1", "0", "0"};

class Mask {
 public:
  // `arguments` lacks the value.
  Mask(Extent extent, std::span<const Value> arguments) : extent_(extent) {
    if (extent != Extent::kAll && !arguments.empty()) {
      const bool given = !arguments[0].is_null() && !arguments[0].string().empty();
      count_ = given ? ParseHiveInteger(arguments[0].string()).value_or(0) : count_;
      arguments = arguments.subspan(1);
    }
    for (std::size_t i = 0; i < kOptions; ++i) {
      const bool given =
          i < arguments.size() && !arguments[i].is_null() && !arguments[i].string().empty();
      options_[i] = given ? arguments[i].string() : kDefaultOptions[i];
    }
  }

  void AppendText(std::string& out, Text text) const {
    const auto length = static_cast<std::int64_t>(CountCharacters(text));
    for (std::int64_t i = 0; !text.empty(); ++i) {
      const Text character = TakeCharacter(text);
      const CharacterKind kind = Classify(character);
      const Text option = options_[kind == CharacterKind::kUpper   ? kUpper
                                   : kind == CharacterKind::kLower ? kLower
                                   : kind == CharacterKind::kDigit ? kDigit
                                                                   : kOther];
      out += Covers(i, length) && option != "-1" ? FirstCharacters(option, 1) : character;
    }
  }

  std::int64_t Integer(std::int64_t value) const {
    std::string digits;
    AppendInteger(digits, value);
    digits.erase(0, value < 0 ? 1 : 0);
    const int replacement = Number(kNumber, 0, 9, 1);
    std::int64_t masked = 0;
    for (std::int64_t i = 0; i < std::ssize(digits) && value != 0; ++i) {
      masked = masked * 10 + (Covers(i, std::ssize(digits)) ? replacement : digits[i] - '0');
    }
    return value < 0 ? -masked : masked;
  }

  // Hive counts the month from 0 here, and shows the year 0 as 0001.
  std::int32_t Date(std::int32_t days) const {
    const CivilDate date = CivilFromDays(days);
    const int year = Number(kYear, -1, 9999, 0);
    const int month = Number(kMonth, -1, 11, 0);
    const int day = Number(kDay, -1, 31, 1);
    return DaysFromCivil({year < 0 ? date.year : std::max(year, 1),
                          month < 0 ? date.month : month + 1,
                          day < 0 ? date.day : std::max(day, 1)});
  }

 private:
  bool Covers(std::int64_t index, std::int64_t length) const {
    switch (extent_) {
      case Extent::kFirst:
        return index < count_;
      case Extent::kLast:
        return length - index <= count_;
      case Extent::kAllButFirst:
        return index >= count_;
      case Extent::kAllButLast:
        return length - index > count_;
      default:
        return true;
    }
  }

  int Number(Option option, int lowest, int highest, int otherwise) const {
    const std::int64_t value = ParseHiveInteger(options_[option]).value_or(otherwise);
    return value >= lowest && value <= highest ? static_cast<int>(value) : otherwise;
  }

  Extent extent_;
  std::int64_t count_ = 4;
  std::array<std::string, kOptions> options_;
};

// Hive masks a CHAR with its padding, and gives back the longest type of the argument's kind.
template <class Append>
BoundFunction BindTextMask(const FunctionCall& call, std::vector<Type> parameters, Append append) {
  const Type& type = TypeOf(call, 0);
  const Type result = type.kind() == kChar      ? Type::Char(Type::kMaxCharLength)
                      : type.kind() == kVarchar ? Type::Varchar(Type::kMaxVarcharLength)
                                                : type;
  const int length = type.kind() == kChar ? type.length() : 0;
  return Bound(call, std::move(parameters), result,
               Strict([=, append = std::move(append), padded = std::string()](std::string& out,
                                                                              Text text) mutable {
                 padded.clear();
                 AppendPadded(padded, text, length);
                 append(out, padded);
                 out.resize(FitText(out, result).size());
               }));
}

// As text. Where a character is wanted, a number is its code.
Value OptionOf(const FunctionCall& call, std::size_t index, std::size_t option) {
  Value text = RequireConstant(call, index, kString);
  const Type& type = TypeOf(call, index);
  if (option > kOther || text.is_null()) {
    return text;
  }
  if (!type.IsInteger()) {  // Only the number -1 leaves characters unmasked.
    return text.string() == "-1" ? Value::String("-") : text;
  }
  const std::int64_t code = call.arguments[index].constant->int64();
  if (code < -1 || code > 0x10FFFF || (code >= kFirstSurrogate && code <= kLastSurrogate)) {
    ThrowInvalidArgument(call.name, "no character has the code " + text.string());
  }
  std::string character;
  AppendCodePoint(character, static_cast<std::int32_t>(code));
  return code == -1 ? text : Value::String(std::move(character));
}

Binder Masking(Extent extent) {
  return [extent](const FunctionCall& call) {
    RequireCount(call, 1, kOptions + (extent == Extent::kAll ? 1 : 2));
    const Type& type = TypeOf(call, 0);
    std::vector<Type> parameters = {type};
    std::vector<Value> options;
    const std::size_t first_option = extent == Extent::kAll ? 1 : 2;
    for (std::size_t i = 1; i < call.arguments.size(); ++i) {
      options.push_back(OptionOf(call, i, i - first_option));
      parameters.emplace_back(kString);
    }
    const Mask mask(extent, options);
    if (type.IsText()) {
      return BindTextMask(call, parameters,
                          [mask](std::string& out, Text text) { mask.AppendText(out, text); });
    }
    Kernel kernel = ConstantKernel({});
    if (type.IsInteger()) {
      kernel = Strict([mask](std::int64_t value) { return mask.Integer(value); });
    } else if (type.kind() == kDate) {
      kernel = Strict([mask](std::int32_t days) { return mask.Date(days); });
    }
    return Bound(call, parameters, type, std::move(kernel));
  };
}

BoundFunction BindMaskHash(const FunctionCall& call) {
  RequireCount(call, 1, 1);
  const Type& type = TypeOf(call, 0);
  if (!type.IsText()) {
    return Bound(call, {type}, type, ConstantKernel({}));
  }
  return BindTextMask(call, {type},
                      [digest = Digest("SHA256")](std::string& out, Text text) mutable {
                        digest.AppendHex(out, text);
                      });
}

}  // namespace

void AddMasking(Family family) {
  family.Scalar("mask", "mask(x[, upper, lower, digit, other, number, day, month, year])",
                "Hides text, an integer or a date. Letters become X or x and digits n; -1 keeps "
                "that part.",
                Masking(Extent::kAll));
  family.Scalar("mask_first_n", "mask_first_n(x[, n, ...])",
                "Masks the first n characters, by default 4.", Masking(Extent::kFirst));
  family.Scalar("mask_last_n", "mask_last_n(x[, n, ...])", "Masks the last n characters.",
                Masking(Extent::kLast));
  family.Scalar("mask_show_first_n", "mask_show_first_n(x[, n, ...])",
                "Masks all but the first n characters.", Masking(Extent::kAllButFirst));
  family.Scalar("mask_show_last_n", "mask_show_last_n(x[, n, ...])",
                "Masks all but the last n characters.", Masking(Extent::kAllButLast));
  family.Scalar("mask_hash", "mask_hash(text)", "The SHA-256 digest in hex. NULL for other types.",
                BindMaskHash);
}

}  // namespace skep
