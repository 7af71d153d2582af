// CSV and its kin as a RowSource.

#include <algorithm>

#include <fmt/format.h>

#include "base/strings.h"
#include "base/transformed.h"
#include "import/batch_builder.h"
#include "import/csv_and_json.h"
#include "import/csv_files.h"
#include "import/type_choice.h"

namespace skep::importing {
namespace {

MarkHint HintOf(const std::vector<CsvFile>& files) {
  const auto count = [&](std::string_view separator) {
    return std::ranges::count_if(
        files, [&](const CsvFile& file) { return file.layout.syntax.separator == separator; });
  };
  if (count(";") > 0) {
    return MarkHint::kNone;
  }
  return count(",") == std::ssize(files) ? MarkHint::kPoint : MarkHint::kLikelyPoint;
}

class CsvSource final : public RowSource {
 public:
  CsvSource(const Context& context, const Listing& files)
      : context_(context), files_(context, files) {
    ReportLayouts();
    const CsvSurvey survey = files_.Survey();
    ReportOddities(survey.oddities);
    const auto profiles = Transformed(survey.profiles, [](const Profile& one) { return &one; });
    TypeChooser chooser(context, profiles, HintOf(files_.files()));
    for (std::size_t i = 0; i < profiles.size(); ++i) {
      if (survey.has_values[i] || files_.is_wanted_if_empty(i)) {
        cells_.push_back(i);
        conversions_.push_back(chooser.Choose(files_.names()[i], *profiles[i]));
        columns_.push_back(conversions_.back().column);
      }
    }
    chooser.CheckDeclaredTypesWereUsed();
    ReportMissingColumns();
  }

  const std::vector<Field>& columns() const override { return columns_; }

  void Read(const RowSource::Consumer& consume) override {
    BatchBuilder batch(context_, columns_, consume);
    files_.Read([&](CsvFiles::Row row, Place place, const RecordParser& record) {
      batch.StartRow(place.path);
      for (std::size_t i = 0; i < cells_.size(); ++i) {
        if (const std::optional<std::string_view>& cell = row[cells_[i]]) {
          conversions_[i].Set(*cell, place, batch.column(i), batch.row());
        } else {
          batch.column(i).SetNull(batch.row());
        }
      }
      batch.EndRow(record.size());
    });
    batch.Flush();
  }

 private:
  void ReportLayouts() const {
    if (const std::optional<std::string> doubt = files_.DoubtAboutHeader()) {
      context_.note(*doubt);
    }
    Tally titles;
    for (const CsvFile& file : files_.files()) {
      for (const SampleRow& title : file.layout.titles) {
        titles.Add(Join(title.cells, file.layout.syntax.separator), {file.info.path, title.line});
      }
    }
    if (titles) {
      context_.warnings.Add(
          fmt::format("left out {} above the table: {}. --skip says where the table starts.",
                      Counted(titles.count, "title row"), titles.Example()));
    }
  }

  void ReportOddities(const CsvOddities& oddities) const {
    if (oddities.totals_row && !context_.options.skip_footer_rows) {
      throw Error(ErrorCode::kInvalid,
                  oddities.totals_row.Example() + ", which looks like a row of totals",
                  "Give --skip-footer 1 to leave it out, or --skip-footer 0 to import it.");
    }
    if (oddities.repeated_headers) {
      context_.note(fmt::format("Left out {}, first at {}.",
                                Counted(oddities.repeated_headers.count, "repeated header"),
                                oddities.repeated_headers.place));
    }
    if (oddities.empty_rows) {
      context_.note(fmt::format("Left out {} with no value, first at {}.",
                                Counted(oddities.empty_rows.count, "row"),
                                oddities.empty_rows.place));
    }
    if (oddities.short_rows) {
      context_.warnings.Add(fmt::format(
          "{} had too few cells, so the last columns are NULL there: {}. --skip-footer leaves out "
          "notes below a table.",
          Counted(oddities.short_rows.count, "row"), oddities.short_rows.Example()));
    }
  }

  void ReportMissingColumns() const {
    for (const std::size_t cell : cells_) {
      const auto lacking = std::ranges::find_if(files_.files(), [&](const CsvFile& file) {
        return std::ranges::find(file.columns, cell) == file.columns.end();
      });
      if (lacking != files_.files().end()) {
        context_.warnings.Add(fmt::format("column {} is NULL for the files that lack it, first {}.",
                                          files_.names()[cell], lacking->info.path));
      }
    }
  }

  const Context& context_;
  const CsvFiles files_;
  // For each column.
  std::vector<std::size_t> cells_;
  std::vector<Conversion> conversions_;
  std::vector<Field> columns_;
};

}  // namespace

std::unique_ptr<RowSource> OpenCsv(const Context& context, const Listing& files) {
  return std::make_unique<CsvSource>(context, files);
}

}  // namespace skep::importing
