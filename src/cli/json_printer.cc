// Beeline's {"resultset":[...]}, with a line for each row. Nested values are real JSON, which
// Hive's own text for them is not.
#include <string>
#include <utility>

#include "cli/display_text.h"
#include "cli/row_printer.h"
#include "types/value_text.h"

namespace skep::cli {
namespace {

class JsonPrinter final : public RowPrinter {
 public:
  JsonPrinter(const Result& result, RowOutput& output)
      : RowPrinter(result, output), out_(output.buffer()) {
    out_ += "{\"resultset\":[";
  }

  void Print(const Batch& batch) override {
    for (std::size_t row = 0; row < batch.rows; ++row) {
      out_ += std::exchange(before_row_, ",\n");
      AppendObject(result_.columns(), batch.columns, row);
      output_.FlushIfFull();
    }
  }

  void Finish() override { out_ += "\n]}\n"; }

 private:
  void AppendValue(const ColumnView& column, std::size_t row) {
    const TypeKind kind = column.type.kind();
    if (kind == TypeKind::kVoid || column.IsNull(row)) {
      out_ += "null";
    } else if (kind == TypeKind::kArray || kind == TypeKind::kMap) {
      AppendList(column, row);
    } else if (kind == TypeKind::kStruct) {
      AppendObject(column.type.children(), column.children, row);
    } else if (kind == TypeKind::kUnion) {
      const ColumnView& tags = column.children.front();
      out_ += '{';
      AppendEntry(tags, column.children.at(tags.Get<std::uint8_t>(row) + 1), row);
      out_ += '}';
    } else {
      const std::string_view text = Text(column, row);
      const bool finite = column.type.IsNumeric() && text != "NaN" && !text.ends_with("Infinity");
      if (finite || kind == TypeKind::kBoolean) {
        out_ += text;
      } else {
        AppendJsonString(out_, text);
      }
    }
  }

  void AppendObject(const std::vector<Field>& fields, const std::vector<ColumnView>& columns,
                    std::size_t row) {
    out_ += '{';
    for (std::size_t i = 0; i < fields.size(); ++i) {
      out_ += i == 0 ? "" : ",";
      AppendJsonString(out_, fields[i].name);
      out_ += ':';
      AppendValue(columns[i], row);
    }
    out_ += '}';
  }

  void AppendList(const ColumnView& column, std::size_t row) {
    const bool is_map = column.type.kind() == TypeKind::kMap;
    const ColumnView& items = column.children.front();
    const auto [offset, length] = column.Get<ListEntry>(row);
    out_ += is_map ? '{' : '[';
    for (std::size_t item = offset; item < offset + length; ++item) {
      out_ += item == offset ? "" : ",";
      if (is_map) {
        AppendEntry(items.children[0], items.children[1], item);
      } else {
        AppendValue(items, item);
      }
    }
    out_ += is_map ? '}' : ']';
  }

  void AppendEntry(const ColumnView& keys, const ColumnView& values, std::size_t row) {
    AppendJsonString(out_, Text(keys, row));
    out_ += ':';
    AppendValue(values, row);
  }

  // Valid until the next call.
  std::string_view Text(const ColumnView& column, std::size_t row) {
    text_.clear();
    if (column.type.kind() == TypeKind::kBinary && !column.IsNull(row)) {
      AppendBase64(text_, column.Get<std::string_view>(row));
    } else {
      result_.AppendText(text_, column, row);
    }
    return text_;
  }

  std::string& out_;
  std::string_view before_row_ = "\n";
  std::string text_;
};

}  // namespace

std::unique_ptr<RowPrinter> MakeJsonPrinter(const Result& result, RowOutput& output) {
  return std::make_unique<JsonPrinter>(result, output);
}

}  // namespace skep::cli
