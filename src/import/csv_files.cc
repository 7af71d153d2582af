#include "import/csv_files.h"

#include <algorithm>
#include <limits>
#include <map>
#include <set>

#include <fmt/format.h>

#include "base/strings.h"
#include "format/text/findings.h"
#include "import/csv_and_json.h"
#include "import/names.h"

namespace skep::importing {
namespace {

using Cells = std::vector<std::string_view>;

std::string Rejoined(const Cells& cells, const CsvLayout& layout) {
  return Join({cells.begin(), cells.end()}, layout.syntax.separator);
}

bool StartsWithTotal(const Cells& cells) {
  constexpr auto kWords = std::to_array<std::string_view>(
      {"total", "totals", "grand total", "sum", "summe", "gesamt", "totale", "totaal"});
  const auto first = std::ranges::find(cells, false, &std::string_view::empty);
  std::string_view word = first == cells.end() || cells.size() == 1 ? "" : *first;
  word.remove_suffix(word.ends_with(':') ? 1 : 0);
  return std::ranges::any_of(kWords,
                             [&](std::string_view total) { return EqualsIgnoreCase(word, total); });
}

bool RepeatsHeader(const Cells& cells, const CsvLayout& layout) {
  // In a single column the same word could be a value.
  return layout.has_header && cells.size() > 1 && cells.size() <= layout.headings.size() &&
         std::equal(cells.begin(), cells.end(), layout.headings.begin());
}

// Text that was copied from Markdown has one of these above the table, and one below.
bool ClosesCodeFence(const Cells& cells, const CsvLayout& layout) {
  constexpr std::string_view kFence = "```";
  return cells.size() == 1 && cells[0] == kFence && !layout.titles.empty() &&
         layout.titles[0].cells[0].starts_with(kFence);
}

void CheckWidth(const Cells& cells, const CsvLayout& layout, Place place) {
  for (std::size_t i = layout.headings.size(); i < cells.size(); ++i) {
    if (!Trim(cells[i]).empty()) {
      throw Error(
          ErrorCode::kInvalid,
          fmt::format("{} has {} for {}: {}", place.ToString(), Counted(std::ssize(cells), "cell"),
                      Counted(std::ssize(layout.headings), "column"),
                      text::QuoteSample(Rejoined(cells, layout))),
          fmt::format("A value that holds {} needs quotes. If the table starts lower down or has "
                      "another separator, give --skip or --separator.",
                      QuoteString(layout.syntax.separator)));
    }
  }
}

// Calls `visit` with each record of the table that is not blank, until it returns false. Blank ones
// that have separators or quotes go to `empty_rows`.
template <class Visit>
void ForEachRecord(const Context& context, const CsvFile& file, Tally& empty_rows,
                   const Visit& visit) {
  InputText input(context, file.info);
  input.SkipLines(file.layout.lines_before);
  RecordParser parser(file.layout.syntax);
  if (file.layout.has_header) {
    parser.Next(input);
  }
  for (Place place = input.place(); parser.Next(input); place = input.place()) {
    if (!parser.is_blank()) {
      if (!visit(parser, place, input.place().line - place.line)) {
        break;
      }
    } else if (parser.cells().size() > 1 || parser.has_quotes()) {
      empty_rows.Add("", place);
    }
  }
}

}  // namespace

CsvFiles::CsvFiles(const Context& context, const Listing& files) : context_(context) {
  FindLayouts(files);
  if (IsHeaderInDoubt()) {
    CompareFirstRows();
  }
  MatchColumns();
}

bool CsvFiles::IsHeaderInDoubt() const {
  return !context_.options.header && std::ranges::none_of(files_, [](const CsvFile& file) {
    return file.layout.has_header && !file.layout.header_is_guess;
  });
}

std::optional<std::string> CsvFiles::DoubtAboutHeader() const {
  if (!IsHeaderInDoubt()) {
    return std::nullopt;
  }
  return files_[0].layout.has_header
             ? "The first row is taken for the header. If it is data, give --header=false."
             : "There seems to be no header. If there is one, give --header.";
}

// Rows of text that differ from file to file are no header, though one may add to another.
void CsvFiles::CompareFirstRows() {
  const auto names_of = [](const CsvFile& file) {
    std::set<std::string> names;
    std::ranges::transform(file.layout.headings, std::inserter(names, names.end()), CleanName);
    names.erase("");
    return names;
  };
  const std::set<std::string> first = names_of(files_[0]);
  const CsvFile* doubtful = nullptr;
  for (const CsvFile& file : files_) {
    const std::set<std::string> own = names_of(file);
    if (std::ranges::find_first_of(own, first) == own.end()) {
      for (CsvFile& each : files_) {
        each.layout.has_header = each.layout.header_is_guess = false;
        std::ranges::fill(each.layout.headings, "");
      }
      return;
    }
    if (!std::ranges::includes(own, first) && !std::ranges::includes(first, own)) {
      doubtful = &file;
    }
  }
  if (doubtful != nullptr) {
    throw Error(
        ErrorCode::kInvalid,
        fmt::format("the first rows of {} and {} are partly alike, and may be headers or data",
                    files_[0].info.path, doubtful->info.path),
        "Give --header or --header=false.");
  }
}

void CsvFiles::FindLayouts(const Listing& files) {
  for (const FileInfo& file : files) {
    InputText input(context_, file);
    CsvLayout layout = FindLayout(context_.options, input);
    if (layout.headings.empty() && !input.at_end()) {
      RecordParser(layout.syntax).Next(input);  // Throws if the first row is too long.
      throw Error(ErrorCode::kInvalid, file.path + " starts with a megabyte of blank lines",
                  "Say where the table starts with --skip.");
    }
    if (!layout.headings.empty()) {
      files_.push_back({file, std::move(layout), input.charset(), input.is_named_for_codec()});
    }
  }
  if (files_.empty()) {
    throw Error(ErrorCode::kInvalid, files[0].path + " has no rows, and no header");
  }
}

void CsvFiles::MatchColumns() {
  std::map<std::string, std::size_t> places;
  for (CsvFile& file : files_) {
    if (file.layout.has_header != files_[0].layout.has_header) {
      const bool first = files_[0].layout.has_header;
      throw Error(
          ErrorCode::kInvalid,
          fmt::format("{} seems to have a header, and {} none",
                      (first ? files_[0] : file).info.path, (first ? file : files_[0]).info.path),
          "If they are alike, give --header or --header=false. Otherwise make a table of each "
          "kind.");
    }
    const std::vector<std::string> names = DistinctNames(file.layout.headings);
    for (std::size_t i = 0; i < names.size(); ++i) {
      const auto [place, added] = places.try_emplace(names[i], names_.size());
      if (added) {
        names_.push_back(names[i]);
        wanted_if_empty_.push_back(file.layout.has_header ? !Trim(file.layout.headings[i]).empty()
                                                          : i + 1 < names.size());
      }
      file.columns.push_back(place->second);
    }
    if (names_.size() > kMostColumns) {
      throw Error(ErrorCode::kLimitExceeded, fmt::format("{} brings the columns to more than {}",
                                                         file.info.path, kMostColumns));
    }
  }
}

CsvOddities CsvFiles::Read(const RowConsumer& consume) const {
  CsvOddities oddities;
  for (const CsvFile& file : files_) {
    ReadFile(file, consume, oddities);
  }
  return oddities;
}

CsvSurvey CsvFiles::Survey(const RowConsumer& also) const {
  CsvSurvey survey{std::vector<Profile>(names_.size()), std::vector<bool>(names_.size())};
  survey.oddities = Read([&](Row row, Place place, const RecordParser& record) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (row[i]) {
        survey.profiles[i].Add(*row[i], Profile::Origin::kCsv, place, context_.options);
        survey.has_values[i] = true;
      }
    }
    if (also) {
      also(row, place, record);
    }
  });
  return survey;
}

void CsvFiles::ReadFile(const CsvFile& file, const RowConsumer& consume,
                        CsvOddities& oddities) const {
  const CsvLayout& layout = file.layout;
  const std::optional<std::int64_t> footer = context_.options.skip_footer_rows;
  const std::int64_t wanted =
      footer > 0 ? CountRows(file) - *footer : std::numeric_limits<std::int64_t>::max();
  std::size_t named = layout.headings.size();
  while (layout.has_header && named > 0 && layout.headings[named - 1].empty()) {
    --named;
  }
  std::vector<std::optional<std::string_view>> row(names_.size());
  std::int64_t rows = 0;
  Tally totals;
  bool ends_with_total = false;
  const auto visit = [&](const RecordParser& record, Place place, std::int64_t lines) {
    const Cells& cells = record.cells();
    if (++rows > wanted) {
      return false;
    }
    if (ClosesCodeFence(cells, layout)) {
      return true;
    }
    if (RepeatsHeader(cells, layout)) {
      oddities.repeated_headers.Add(cells[0], place);
      return true;
    }
    CheckWidth(cells, layout, place);
    if (cells.size() < named) {
      oddities.short_rows.Add(Rejoined(cells, layout), place);
    }
    if (lines > 1) {
      oddities.multiline_rows.Add(cells[0], place);
    }
    oddities.has_quotes = oddities.has_quotes || record.has_quotes();
    ends_with_total = StartsWithTotal(cells);
    if (ends_with_total) {
      totals.Add(Rejoined(cells, layout), place);
    }
    for (std::size_t i = 0; i < file.columns.size(); ++i) {
      const bool missing = i >= cells.size() || IsMissing(cells[i]);
      row[file.columns[i]] = missing ? std::nullopt : std::optional(cells[i]);
    }
    consume(row, place, record);
    return true;
  };
  ForEachRecord(context_, file, oddities.empty_rows, visit);
  if (ends_with_total && totals.count == 1 && rows > 1 && !oddities.totals_row) {
    oddities.totals_row = totals;
  }
}

std::int64_t CsvFiles::CountRows(const CsvFile& file) const {
  std::int64_t rows = 0;
  Tally empty_rows;
  ForEachRecord(context_, file, empty_rows,
                [&](const RecordParser&, Place, std::int64_t) { return ++rows > 0; });
  return rows;
}

bool CsvFiles::IsMissing(std::string_view cell) const {
  const ImportOptions& options = context_.options;
  return cell.empty() || (cell == kHiveNullText && !options.verbatim) ||
         std::ranges::find(options.null_texts, cell) != options.null_texts.end();
}

}  // namespace skep::importing
