#include "functions/digits.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "functions/rounding.h"

namespace skep {
namespace {

void DropFinalZeros(std::string& digits) {
  digits.resize(digits.find_last_not_of('0') + 1);
}

}  // namespace

Digits Digits::Of(Int128 unscaled, int scale) {
  if (unscaled == 0) {
    return {};
  }
  Digits number{unscaled < 0, fmt::to_string(unscaled < 0 ? -unscaled : unscaled)};
  number.point = static_cast<int>(number.digits.size()) - scale;
  DropFinalZeros(number.digits);
  return number;
}

Digits Digits::Shortest(double value) {
  const ShortestDigits shortest(value);
  Digits number = Of(shortest.digits, -shortest.exponent);
  number.negative = std::signbit(value);
  return number;
}

Digits Digits::Exact(double value) {
  constexpr int kMostDigits = 767;  // No double has more.
  const std::string text = fmt::format("{:.{}e}", std::abs(value), kMostDigits - 1);
  Digits number{std::signbit(value), text[0] + text.substr(2, kMostDigits - 1),
                std::stoi(text.substr(kMostDigits + 2)) + 1};
  DropFinalZeros(number.digits);
  return number;
}

char Digits::At(int index) const {
  return index >= 0 && index < std::ssize(digits) ? digits[index] : '0';
}

std::string Digits::Range(int first, int count) const {
  std::string text;
  for (int i = 0; i < count; ++i) {
    text += At(first + i);
  }
  return text;
}

std::string Digits::Whole() const {
  return digits.empty() ? "" : Range(0, point);
}

bool Digits::IsTieAfter(int count) const {
  return At(count) == '5' && std::ssize(digits) == count + 1;
}

void Digits::Round(int count, bool tie_up) {
  const bool up = IsTieAfter(count) ? tie_up : At(count) >= '5';
  digits.resize(std::clamp<std::ptrdiff_t>(count, 0, std::ssize(digits)));
  if (!up) {
    return DropFinalZeros(digits);
  }
  digits.resize(digits.find_last_not_of('9') + 1);
  if (digits.empty()) {
    digits = "1";
    ++point;
  } else {
    ++digits.back();
  }
}

std::string GroupDigits(std::string_view whole, int group) {
  std::string text;
  for (std::size_t i = 0; i < whole.size(); ++i) {
    text += group > 0 && i > 0 && (whole.size() - i) % group == 0 ? "," : "";
    text += whole[i];
  }
  return text;
}

}  // namespace skep
