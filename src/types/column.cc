#include "skep/column.h"

namespace skep {

Int128 ColumnView::GetInteger(std::size_t row) const {
  switch (type.physical()) {
    case Physical::kInt8:
      return Get<std::int8_t>(row);
    case Physical::kInt16:
      return Get<std::int16_t>(row);
    case Physical::kInt32:
      return Get<std::int32_t>(row);
    case Physical::kInt64:
      return Get<std::int64_t>(row);
    default:
      return Get<Int128>(row);
  }
}

Value ColumnView::GetValue(std::size_t row) const {
  if (IsNull(row)) {
    return {};
  }
  std::vector<Value> items;
  switch (type.physical()) {
    case Physical::kBool:
      return Value::Boolean(Get<bool>(row));
    case Physical::kFloat:
      return Value::Real(Get<float>(row));
    case Physical::kDouble:
      return Value::Real(Get<double>(row));
    case Physical::kString:
      return Value::String(std::string(Get<std::string_view>(row)));
    case Physical::kList: {
      const auto entry = Get<ListEntry>(row);
      for (std::size_t i = 0; i < entry.length; ++i) {
        items.push_back(children[0].GetValue(entry.offset + i));
      }
      return Value::List(std::move(items));
    }
    case Physical::kStruct:
      for (const ColumnView& field : children) {
        items.push_back(field.GetValue(row));
      }
      return Value::List(std::move(items));
    default:
      return Value::Integer(GetInteger(row));
  }
}

}  // namespace skep
