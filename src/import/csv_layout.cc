#include "import/csv_layout.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/strings.h"
#include "format/text/findings.h"
#include "import/conversion.h"
#include "import/csv_and_json.h"
#include "import/spelled_numbers.h"
#include "import/spelled_times.h"

namespace skep::importing {
namespace {

constexpr std::size_t kMostTitles = 30;

bool IsTypedCell(std::string_view cell) {
  cell = Trim(cell);
  return ReadNumber(cell, '.') || ReadNumber(cell, ',') || ReadTime(cell, false) || ReadTruth(cell);
}

bool IsYear(std::string_view cell) {
  const std::int64_t year = ParseInt64(Trim(cell)).value_or(0);
  return year >= 1800 && year <= 2100;
}

class HeaderFinder {
 public:
  explicit HeaderFinder(const CsvSample& sample) : rows_(sample.rows), width_(sample.width) {
    for (const SampleRow& row : rows_) {
      most_filled_ = std::max(most_filled_, row.cells.size() == width_ ? row.filled() : 0);
    }
  }

  std::size_t CountTitles() const {
    std::size_t count = 0;
    while (count + 1 < rows_.size() && count < kMostTitles && IsTitle(count)) {
      ++count;
    }
    return count;
  }

  // Some column has a word in this row, and only numbers or dates below it.
  bool IsCertainHeader(std::size_t row) const {
    const bool holds_names = HoldsNames(row);
    for (std::size_t column = 0; column < std::max(width_, rows_[row].cells.size()); ++column) {
      if (holds_names && !IsMissingValue(row, column) && HasTypedCellsBelow(row, column)) {
        return true;
      }
      const std::string_view cell = Cell(row, column);
      std::size_t typed = 0;
      while (IsTypedCell(Cell(row + 1 + typed, column))) {
        ++typed;
      }
      if (!cell.empty() && !IsTypedCell(cell) && !text::IsNullWord(cell) && !ReadNonFinite(cell) &&
          typed >= 2 && row + 1 + typed == rows_.size()) {
        return true;
      }
    }
    return false;
  }

  // Its cells are words that their columns do not mostly repeat.
  bool MayBeHeader(std::size_t row) const {
    for (std::size_t column = 0; column < width_; ++column) {
      const bool is_unnamed_index = column == 0 && Cell(row, 0).empty();  // As pandas writes it.
      if (Cell(row, column) == kHiveNullText ||
          (IsMissingValue(row, column) && !is_unnamed_index && HasTypedCellsBelow(row, column))) {
        return false;
      }
    }
    for (std::size_t later = row + 1; later < rows_.size(); ++later) {
      for (std::size_t column = 0; column < width_ && rows_[later].cells != rows_[row].cells;
           ++column) {
        if (!Cell(row, column).empty() && Cell(row, column) == Cell(later, column)) {
          return false;
        }
      }
    }
    return HoldsNames(row);
  }

 private:
  std::string_view Cell(std::size_t row, std::size_t column) const {
    return row < rows_.size() && column < rows_[row].cells.size() ? Trim(rows_[row].cells[column])
                                                                  : "";
  }

  // Years name columns too, unless they are what those hold.
  bool HoldsNames(std::size_t row) const {
    const auto years = std::ranges::count_if(rows_[row].cells, IsYear);
    for (std::size_t column = 0; column < rows_[row].cells.size(); ++column) {
      const bool names = years > 1 && IsYear(Cell(row, column)) && row + 1 < rows_.size() &&
                         !IsYear(Cell(row + 1, column));
      if (IsTypedCell(Cell(row, column)) && !names) {
        return false;
      }
    }
    return true;
  }

  bool IsMissingValue(std::size_t row, std::size_t column) const {
    return column < rows_[row].cells.size() &&
           (Cell(row, column).empty() || text::IsNullWord(Cell(row, column)));
  }

  bool HasTypedCellsBelow(std::size_t row, std::size_t column) const {
    for (std::size_t below = row + 1; below < rows_.size(); ++below) {
      if (IsTypedCell(Cell(below, column))) {
        return true;
      }
    }
    return false;
  }

  bool IsTitle(std::size_t row) const {
    const SampleRow& candidate = rows_[row];
    if (candidate.is_comment() && (candidate.cells.size() != width_ || candidate.filled() == 1)) {
      return width_ > 1 || rows_[row].cells[0].starts_with("# ");
    }
    // Such as ",count", where the first column has no name.
    const bool unnamed_first = Cell(row, 0).empty() && candidate.filled() + 1 == width_;
    if (candidate.filled() == 1 && most_filled_ > 1 && !unnamed_first) {
      return true;
    }
    return (candidate.cells.size() < width_ || HoldsNames(row)) && HasFullerHeaderBelow(row);
  }

  bool HasFullerHeaderBelow(std::size_t row) const {
    for (std::size_t below = row + 1; below + 1 < rows_.size() && below <= kMostTitles; ++below) {
      const std::vector<std::string>& cells = rows_[below].cells;
      if (rows_[below].filled() == most_filled_) {
        return most_filled_ > rows_[row].filled() && HoldsNames(below) &&
               std::ranges::none_of(cells, text::IsNullWord) &&
               std::ranges::any_of(rows_[below + 1].cells, IsTypedCell);
      }
    }
    return false;
  }

  const std::vector<SampleRow>& rows_;
  const std::size_t width_;
  std::size_t most_filled_ = 0;
};

// Without a certain header below it, a short first line may as well head a single column.
void CheckTitlesAreCertain(const CsvLayout& layout, const SampleRow& first, std::string_view path) {
  const SampleRow& last = layout.titles.back();
  const bool set_apart = last.line + 1 < first.line || last.cells.size() == first.cells.size();
  if (std::ranges::all_of(layout.titles, &SampleRow::is_comment) ||
      (layout.has_header && (!layout.header_is_guess || set_apart))) {
    return;
  }
  const SampleRow& title = layout.titles[0];
  throw Error(
      ErrorCode::kInvalid,
      fmt::format("{} line {} has fewer cells than the rows below it, and may be a title or "
                  "part of the table: {}",
                  path, title.line, text::QuoteSample(Join(title.cells, layout.syntax.separator))),
      fmt::format("Give --skip {} if the table starts at line {}, --skip 0 if it starts at the "
                  "top, or --separator none if it has one column.",
                  first.line - 1, first.line));
}

}  // namespace

CsvLayout FindLayout(const ImportOptions& options, InputText& input) {
  const std::optional<bool> header = options.header;
  const CsvSample sample = TakeSample(options, input);
  CsvLayout layout{.syntax = sample.syntax, .lines_before = input.place().line - 1};
  if (sample.rows.empty()) {
    return layout;
  }
  const HeaderFinder finder(sample);
  const bool from_hive = sample.syntax.separator == "\1";
  const std::size_t titles = options.skip_lines || from_hive ? 0 : finder.CountTitles();
  const SampleRow& first = sample.rows[titles];
  layout.lines_before = first.line - 1;
  layout.titles.assign(sample.rows.begin(),
                       sample.rows.begin() + static_cast<std::ptrdiff_t>(titles));
  const bool certain = header.value_or(!from_hive && finder.IsCertainHeader(titles));
  layout.header_is_guess = !header && !from_hive && !certain && finder.MayBeHeader(titles);
  layout.has_header = certain || layout.header_is_guess;
  if (titles > 0) {
    CheckTitlesAreCertain(layout, first, input.place().path);
  }
  if (layout.has_header) {
    layout.headings = first.cells;
    // Where every row has a cell more, it needs a column.
    layout.headings.resize(std::max(first.cells.size(), sample.width));
    return layout;
  }
  std::size_t width = sample.width;
  for (const SampleRow& row : sample.rows) {
    width = std::max(width, header || from_hive ? row.cells.size() : 0);
  }
  layout.headings.resize(width);
  return layout;
}

}  // namespace skep::importing
