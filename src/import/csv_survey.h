// What one reading of CSV files shows.
#pragma once

#include "import/csv_files.h"

namespace skep::importing {

struct CsvSurvey {
  // `also` may look at each row too.
  CsvSurvey(const Context& context, const CsvFiles& files, const CsvFiles::RowConsumer& also = {});

  // For each column.
  std::vector<Profile> profiles;
  std::vector<bool> has_values;

  CsvOddities oddities;
};

// What to tell the user, if the files leave it open whether their first rows are data.
std::optional<std::string> DoubtAboutHeader(const ImportOptions& options, const CsvFiles& files);

}  // namespace skep::importing
