// CSV and its kin as a table that reads them in place.

#include <algorithm>

#include <fmt/format.h>

#include "base/strings.h"
#include "import/csv_and_json.h"
#include "import/csv_files.h"
#include "import/csv_serde.h"
#include "layout/storage_formats.h"
#include "layout/text_serde.h"
#include "types/utf8.h"

namespace skep::importing {
namespace {

[[noreturn]] void RefuseInPlace(const std::string& why) {
  throw Error(ErrorCode::kInvalid, "no table can read these files where they lie: " + why,
              "skep import can copy them into one.");
}

std::int64_t LinesAboveRows(const ImportOptions& options, const CsvLayout& layout) {
  if (layout.has_header) {
    return layout.lines_before + 1;
  }
  return layout.titles.empty() ? options.skip_lines.value_or(0) : layout.lines_before;
}

// A table has one way to read all its files, and matches cells to columns by position.
void CheckFilesAreAlike(const ImportOptions& options, const std::vector<CsvFile>& files) {
  const CsvFile& first = files[0];
  for (const CsvFile& file : files) {
    const CsvLayout& layout = file.layout;
    if (!file.is_named_for_codec) {
      RefuseInPlace(file.info.path + " lacks the extension of its compression");
    }
    if (layout.syntax.separator != first.layout.syntax.separator ||
        LinesAboveRows(options, layout) != LinesAboveRows(options, first.layout) ||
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
  if (const Tally& totals = survey.oddities.totals_row;
      totals && !context.options.skip_footer_rows) {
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
  CheckFilesAreAlike(options, csv.files());
  const CsvFile& first = csv.files()[0];
  CsvSerde serde(first.layout.syntax);
  Tally misread;
  const CsvSurvey survey = csv.Survey([&](CsvFiles::Row, Place place, const RecordParser& record) {
    if (!misread && !serde.ReadsAlike(record)) {
      misread.Add(Trim(record.text()), place);
    }
  });
  if (survey.oddities.multiline_rows) {
    RefuseInPlace("a value spans lines at " + survey.oddities.multiline_rows.place);
  }
  if (survey.oddities.has_quotes && misread) {
    RefuseInPlace(misread.Example() + ", whose quotes OpenCSVSerde would misread");
  }

  const std::string& separator = first.layout.syntax.separator;
  TextDescription description;
  Storage& storage = description.storage;
  SetStoredAs(storage, "textfile");
  if (survey.oddities.has_quotes) {
    if (CountCharacters(separator) > 1) {
      RefuseInPlace("they have quotes, and a separator of several characters");
    }
    storage.serde = JavaClassOf(TextSerde::kCsv);
    storage.serde_properties = serde.SerdeProperties();
  } else if (separator.size() > 1) {
    storage.serde = JavaClassOf(TextSerde::kMultiDelimit);
    storage.serde_properties = {{"field.delim", separator}};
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
  if (const std::optional<std::string> doubt = csv.DoubtAboutHeader()) {
    first.layout.has_header ? context.warnings.Add(*doubt) : context.note(*doubt);
  }
  if (const std::int64_t lines = LinesAboveRows(options, first.layout); lines > 0) {
    description.table_properties["skip.header.line.count"] = std::to_string(lines);
  }
  if (options.skip_footer_rows > 0) {
    description.table_properties["skip.footer.line.count"] =
        std::to_string(*options.skip_footer_rows);
  }
  return description;
}

}  // namespace skep::importing
