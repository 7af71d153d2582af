#include "import/csv_survey.h"

namespace skep::importing {

CsvSurvey::CsvSurvey(const Context& context, const CsvFiles& files,
                     const CsvFiles::RowConsumer& also)
    : profiles(files.names().size()), has_values(files.names().size()) {
  oddities = files.Read([&](CsvFiles::Row row, Place place, const RecordParser& record) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (row[i]) {
        profiles[i].Add(*row[i], Profile::Origin::kCsv, place, context.options);
        has_values[i] = true;
      }
    }
    if (also) {
      also(row, place, record);
    }
  });
}

std::optional<std::string> DoubtAboutHeader(const ImportOptions& options, const CsvFiles& files) {
  if (options.header || files.HasCertainHeader()) {
    return std::nullopt;
  }
  return files.files()[0].layout.has_header
             ? "The first row is taken for the header. If it is data, give --header=false."
             : "There seems to be no header. If there is one, give --header.";
}

}  // namespace skep::importing
