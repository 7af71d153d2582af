#include "skep/value.h"

#include <algorithm>
#include <cmath>

namespace skep {
namespace {

template <class T>
int Order(const T& left, const T& right) {
  return static_cast<int>(right < left) - static_cast<int>(left < right);
}

}  // namespace

int Value::Compare(const Value& other) const {
  if (data_.index() != other.data_.index() || is_null()) {
    return Order(data_.index(), other.data_.index());
  }
  if (std::holds_alternative<bool>(data_)) {
    return Order(boolean(), other.boolean());
  }
  if (std::holds_alternative<Int128>(data_)) {
    return Order(integer(), other.integer());
  }
  if (std::holds_alternative<double>(data_)) {
    if (std::isnan(real()) || std::isnan(other.real())) {
      return Order(std::isnan(real()), std::isnan(other.real()));
    }
    return Order(real(), other.real());
  }
  if (std::holds_alternative<std::string>(data_)) {
    return string().compare(other.string());
  }
  for (std::size_t i = 0; i < std::min(items().size(), other.items().size()); ++i) {
    if (const int order = items()[i].Compare(other.items()[i]); order != 0) {
      return order;
    }
  }
  return Order(items().size(), other.items().size());
}

}  // namespace skep
