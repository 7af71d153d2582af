#include "import/csv_sample.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "base/strings.h"

namespace skep::importing {
namespace {

constexpr std::size_t kSampleRows = 200;

CsvSample SampleWith(const ImportOptions& options, const InputText& input, std::string separator) {
  // Hive, which separates with the byte 1, never quotes.
  const bool from_hive = separator == "\1";
  const std::string quote = options.quote.value_or(from_hive ? "" : "\"");
  CsvSample sample{{.separator = std::move(separator),
                    .quote = quote.empty() ? std::nullopt : std::optional(quote[0]),
                    .backslash_escapes = options.backslash_escapes,
                    .trims = !options.verbatim && !from_hive,
                    .keeps_line_ends = options.verbatim}};
  RecordParser parser(sample.syntax);
  CsvSyntax unquoted = sample.syntax;
  unquoted.quote.reset();
  RecordParser fallback(unquoted);  // Bad quotes are reported later, when the separator is known.
  std::map<std::size_t, std::size_t> widths;
  std::int64_t line = input.place().line;
  for (std::string_view rest = input.unread(); !rest.empty() && sample.rows.size() < kSampleRows;) {
    RecordParser* used = &parser;
    if (parser.Parse(rest, input.at_end()) != RecordParser::Status::kDone) {
      used = &fallback;
      if (fallback.Parse(rest, input.at_end()) != RecordParser::Status::kDone) {
        break;
      }
    }
    if (!used->is_blank()) {
      sample.rows.push_back({line, {used->cells().begin(), used->cells().end()}});
      ++widths[used->cells().size()];
    }
    line += CountLineEnds(rest.substr(0, used->size()));
    rest.remove_prefix(used->size());
  }
  std::size_t most = 0;
  for (const auto& [width, rows] : widths) {
    if (width > 1 && rows > most) {
      sample.width = width;
      most = rows;
    }
  }
  return sample;
}

// How many rows have the usual width. 0 if the separator seems to be just part of the text.
std::size_t Regularity(const CsvSample& sample) {
  const auto splits = [](const SampleRow& row) { return row.cells.size() > 1; };
  const auto first = std::ranges::find_if(sample.rows, splits);
  const auto split = std::count_if(first, sample.rows.end(), splits);
  const bool has_titles = first != sample.rows.begin();
  if (2 * split < sample.rows.end() - first + (has_titles ? 1 : 0) || (has_titles && split < 2)) {
    return 0;
  }
  return std::ranges::count(sample.rows, sample.width,
                            [](const SampleRow& row) { return row.cells.size(); });
}

bool CommasAreInNumbers(const CsvSample& sample) {
  for (const SampleRow& row : sample.rows) {
    for (const std::string& cell : row.cells) {
      const std::size_t at = cell.find(',');
      if (at < cell.size() && (at == 0 || !IsDigit(cell[at - 1]) || !IsDigit(cell[at + 1]))) {
        return false;
      }
    }
  }
  return true;
}

std::optional<std::string> TakeSeparatorLine(InputText& input) {
  const std::string_view line = input.unread().substr(0, FirstLineSize(input.unread()));
  if (line.size() < 6 || !EqualsIgnoreCase(line.substr(0, 4), "sep=") ||
      line.find_first_of("\r\n") != 5) {
    return std::nullopt;
  }
  std::string separator(line.substr(4, 1));
  input.SkipLines(1);
  return separator;
}

}  // namespace

std::size_t SampleRow::filled() const {
  return std::ranges::count(cells, false,
                            [](const std::string& cell) { return Trim(cell).empty(); });
}

CsvSample TakeSample(const ImportOptions& options, InputText& input) {
  input.SkipLines(options.skip_lines.value_or(0));
  // The sample needs two whole lines.
  while (CountLineEnds(input.unread()) < 3 && input.ReadMore()) {
  }
  const std::optional<std::string> announced = TakeSeparatorLine(input);
  if (options.separator || announced) {
    return SampleWith(options, input, options.separator ? *options.separator : *announced);
  }
  std::optional<CsvSample> best;
  std::string rival;
  for (const char* separator : {"\1", "\t", ";", "|", ","}) {
    CsvSample sample = SampleWith(options, input, separator);
    const std::size_t score = Regularity(sample);
    if (score > (best ? Regularity(*best) : 0)) {
      best = std::move(sample);
      rival.clear();
    } else if (best && score == Regularity(*best) && best->syntax.separator >= " " &&
               !(*separator == ',' && CommasAreInNumbers(*best))) {
      rival = separator;
    }
  }
  if (best && !rival.empty()) {
    throw Error(
        ErrorCode::kInvalid,
        fmt::format("the columns of {} may be separated by {} or by {}", input.place().path,
                    QuoteString(best->syntax.separator), QuoteString(rival)),
        fmt::format("Give --separator '{}' or --separator '{}'.", best->syntax.separator, rival));
  }
  return best ? *std::move(best) : SampleWith(options, input, "");
}

}  // namespace skep::importing
