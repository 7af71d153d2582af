// CSV and its kin as a RowSource, and as a table that reads them in place.

#include <algorithm>

#include <fmt/format.h>

#include "base/strings.h"
#include "format/text/findings.h"
#include "import/batch_builder.h"
#include "import/csv_files.h"
#include "import/sources.h"
#include "import/type_choice.h"
#include "layout/storage_formats.h"
#include "layout/text_serde.h"

namespace skep::importing {
namespace {

struct CsvSurvey {
  CsvSurvey(const Context& context, const CsvFiles& files)
      : profiles(files.names().size()), has_values(files.names().size()) {
    oddities = files.Read([&](CsvFiles::Row row, Place place, std::size_t /*bytes*/) {
      for (std::size_t i = 0; i < row.size(); ++i) {
        if (row[i]) {
          profiles[i].Add(*row[i], Profile::Origin::kCsv, place, context.options);
          has_values[i] = true;
        }
      }
    });
  }

  std::vector<Profile> profiles;
  std::vector<bool> has_values;
  CsvOddities oddities;
};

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
    TellOfLayouts();
    const CsvSurvey survey(context, files_);
    TellOf(survey.oddities);
    std::vector<const Profile*> profiles(survey.profiles.size());
    std::ranges::transform(survey.profiles, profiles.begin(),
                           [](const Profile& one) { return &one; });
    TypeChooser chooser(context, profiles, HintOf(files_.files()));
    for (std::size_t i = 0; i < profiles.size(); ++i) {
      if (survey.has_values[i] || files_.is_wanted_if_empty(i)) {
        cells_.push_back(i);
        conversions_.push_back(chooser.Choose(files_.names()[i], *profiles[i]));
        columns_.push_back(conversions_.back().column);
      }
    }
    chooser.CheckDeclaredTypesWereUsed();
    TellOfMissingColumns();
  }

  const std::vector<Field>& columns() const override { return columns_; }

  void Read(const RowSource::Consumer& consume) override {
    BatchBuilder batch(context_, columns_, consume);
    files_.Read([&](CsvFiles::Row row, Place place, std::size_t bytes) {
      batch.StartRow(place.path);
      for (std::size_t i = 0; i < cells_.size(); ++i) {
        if (const std::optional<std::string_view>& cell = row[cells_[i]]) {
          conversions_[i].Set(*cell, place, batch.column(i), batch.row());
        } else {
          batch.column(i).SetNull(batch.row());
        }
      }
      batch.EndRow(bytes);
    });
    batch.Flush();
  }

 private:
  void TellOfLayouts() const {
    const CsvLayout& first = files_.files()[0].layout;
    if (!first.has_header && !context_.options.header) {
      context_.note("There seems to be no header. If there is one, give --header.");
    } else if (first.header_is_guess && files_.files().size() == 1) {
      context_.note("The first row is taken for the header. If it is data, give --header=false.");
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

  void TellOf(const CsvOddities& oddities) const {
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
    if (oddities.short_rows) {
      context_.warnings.Add(fmt::format(
          "{} had too few cells, so the last columns are NULL there: {}. --skip-footer leaves out "
          "notes below a table.",
          Counted(oddities.short_rows.count, "row"), oddities.short_rows.Example()));
    }
  }

  void TellOfMissingColumns() const {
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

[[noreturn]] void RefuseInPlace(const std::string& why) {
  throw Error(ErrorCode::kInvalid, "no table can read these files where they lie: " + why,
              "skep import can copy them into one.");
}

// A table has one way to read all its files, and matches cells to columns by position.
void CheckFilesAreAlike(const std::vector<CsvFile>& files) {
  const CsvFile& first = files[0];
  for (const CsvFile& file : files) {
    const CsvLayout& layout = file.layout;
    if (!file.is_named_for_codec) {
      RefuseInPlace(file.info.path + " lacks the extension of its compression");
    }
    if (layout.syntax.separator != first.layout.syntax.separator ||
        (layout.has_header && layout.lines_before != first.layout.lines_before) ||
        file.charset.name() != first.charset.name() || !std::ranges::is_sorted(file.columns) ||
        file.columns.back() + 1 != file.columns.size()) {
      RefuseInPlace(fmt::format("{} and {} differ in their separator, header or encoding",
                                first.info.path, file.info.path));
    }
  }
}

// A table that reads the files in place takes them as they are, where import would not.
void WarnOfWhatStays(const Context& context, const CsvSurvey& survey,
                     const std::vector<Field>& columns) {
  if (const Tally& totals = survey.oddities.totals_row) {
    context.warnings.Add(fmt::format(
        "{}, which looks like a row of totals. If each file ends with one, set the table's "
        "'skip.footer.line.count' to 1.",
        totals.Example()));
  }
  std::vector<std::string> names;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const Profile& profile = survey.profiles[i];
    if (columns[i].type == TypeKind::kString && !profile.codes &&
        profile.numbers.count + profile.times.count > profile.others.count) {
      names.push_back(columns[i].name);
    }
  }
  if (!names.empty()) {
    context.warnings.Add(fmt::format(
        "these columns hold numbers or dates, but are STRING because {}: {}. skep import converts "
        "them.",
        survey.oddities.has_quotes ? "the files have quotes"
                                   : "Hive would not read them all as they are spelled",
        Join(names, ", ")));
  }
}

}  // namespace

std::unique_ptr<RowSource> OpenCsv(const Context& context, const Listing& files) {
  return std::make_unique<CsvSource>(context, files);
}

ImportOptions InPlaceOptions(ImportOptions options) {
  options.verbatim = true;
  options.null_texts = {std::string(kHiveNullText)};
  return options;
}

TextDescription DescribeCsv(const Context& context, const Listing& files) {
  const ImportOptions options = InPlaceOptions(context.options);
  const Context exact{options,          context.fs,  context.settings, context.cancellation,
                      context.warnings, context.note};
  const CsvFiles csv(exact, files);
  CheckFilesAreAlike(csv.files());
  const CsvSurvey survey(exact, csv);
  if (survey.oddities.multiline_rows) {
    RefuseInPlace("a value spans lines at " + survey.oddities.multiline_rows.place);
  }

  const CsvFile& first = csv.files()[0];
  const std::string& separator = first.layout.syntax.separator;
  TextDescription description;
  Storage& storage = description.storage;
  SetStoredAs(storage, "textfile");
  if (survey.oddities.has_quotes) {
    storage.serde = JavaClassOf(TextSerde::kCsv);
    storage.serde_properties = {{"separatorChar", separator.empty() ? "," : separator},
                                {"escapeChar", std::string(1, '\0')}};
  } else if (!separator.empty() && separator != "\1") {
    storage.serde_properties = {{"field.delim", separator}, {"serialization.format", separator}};
  }
  if (!first.charset.IsUtf8()) {
    storage.serde_properties["serialization.encoding"] = first.charset.name();
  }
  for (std::size_t i = 0; i < csv.names().size(); ++i) {
    storage.columns.push_back({csv.names()[i], survey.oddities.has_quotes
                                                   ? TypeKind::kString
                                                   : survey.profiles[i].PlainType()});
  }
  WarnOfWhatStays(context, survey, storage.columns);
  if (first.layout.has_header) {
    description.table_properties["skip.header.line.count"] =
        std::to_string(first.layout.lines_before + 1);
  }
  return description;
}

}  // namespace skep::importing
