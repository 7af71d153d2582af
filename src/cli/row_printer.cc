#include "cli/row_printer.h"

#include <algorithm>
#include <string>
#include <vector>

#include "cli/display_text.h"

namespace skep::cli {
namespace {

// Hive's tabs, in which nothing is quoted, and beeline's tsv2 and csv2.
class DelimitedPrinter final : public RowPrinter {
 public:
  DelimitedPrinter(OutputFormat format, bool header, const Result& result, RowOutput& output)
      : RowPrinter(result, output),
        separator_(format == OutputFormat::kCsv2 ? ',' : '\t'),
        quotes_(format == OutputFormat::kCsv2 || format == OutputFormat::kTsv2),
        escapes_(format == OutputFormat::kEscapedHive) {
    if (!header) {
      return;
    }
    std::string& out = output_.buffer();
    for (const Field& column : result_.columns()) {
      const std::size_t start = out.size();
      out += column.name;
      EndField(out, start);
    }
    out.back() = '\n';
  }

  void Print(const Batch& batch) override {
    std::string& out = output_.buffer();
    for (std::size_t row = 0; row < batch.rows; ++row) {
      for (const ColumnView& column : batch.columns) {
        const std::size_t start = out.size();
        result_.AppendText(out, column, row);
        EndField(out, start);
      }
      out.back() = '\n';
      output_.FlushIfFull();
    }
  }

 private:
  void EndField(std::string& out, std::size_t start) {
    const auto is_special = [this](char c) {
      return c == separator_ || c == '"' || c == '\n' || c == '\r';
    };
    if (quotes_ && std::ranges::any_of(std::string_view(out).substr(start), is_special)) {
      field_.assign(out, start);
      out.resize(start);
      out += '"';
      for (const char c : field_) {
        out.append(c == '"' ? 2 : 1, c);
      }
      out += '"';
    } else if (escapes_ && out.find_first_of("\r\n", start) != std::string::npos) {
      field_.assign(out, start);
      out.resize(start);
      for (const char c : field_) {
        out += c == '\n' ? "\\n" : c == '\r' ? "\\r" : std::string_view(&c, 1);
      }
    }
    out += separator_;
  }

  char separator_;
  bool quotes_;
  bool escapes_;
  std::string field_;
};

// A line for each value, and a blank one after each row.
class VerticalPrinter final : public RowPrinter {
 public:
  VerticalPrinter(const Result& result, RowOutput& output) : RowPrinter(result, output) {
    std::vector<std::size_t> widths;
    for (const Field& column : result_.columns()) {
      widths.push_back(AppendVisible(labels_.emplace_back(), column.name));
    }
    const std::size_t label_width = std::ranges::max(widths) + 2;
    for (std::size_t i = 0; i < labels_.size(); ++i) {
      labels_[i].append(label_width - widths[i], ' ');
    }
  }

  void Print(const Batch& batch) override {
    std::string& out = output_.buffer();
    for (std::size_t row = 0; row < batch.rows; ++row) {
      for (std::size_t i = 0; i < labels_.size(); ++i) {
        value_.clear();
        result_.AppendText(value_, batch.columns[i], row);
        out += labels_[i];
        AppendVisible(out, value_);
        out += '\n';
      }
      out += '\n';
      output_.FlushIfFull();
    }
  }

 private:
  std::vector<std::string> labels_;
  std::string value_;
};

}  // namespace

std::unique_ptr<RowPrinter> MakeRowPrinter(OutputFormat format, bool header, const Result& result,
                                           RowOutput& output) {
  switch (format) {
    case OutputFormat::kTable:
      return MakeTablePrinter(header, result, output);
    case OutputFormat::kJson:
      return MakeJsonPrinter(result, output);
    case OutputFormat::kVertical:
      return std::make_unique<VerticalPrinter>(result, output);
    default:
      return std::make_unique<DelimitedPrinter>(format, header, result, output);
  }
}

}  // namespace skep::cli
