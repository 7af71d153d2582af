// The rows of CSV files, with their cells matched to one set of columns by name.
#pragma once

#include <functional>
#include <optional>
#include <span>

#include "import/csv_layout.h"
#include "import/profile.h"

namespace skep::importing {

struct CsvFile {
  FileInfo info;
  CsvLayout layout;
  Charset charset;
  bool is_named_for_codec = true;
  std::vector<std::size_t> columns;  // For each of its cells.
};

// What a reading met, besides values.
struct CsvOddities {
  Tally totals_row;  // The first that ends a file.
  Tally short_rows;
  Tally empty_rows;  // They have separators or quotes, and no value.
  Tally repeated_headers;
  Tally multiline_rows;
  bool has_quotes = false;
};

// What one reading of the files shows.
struct CsvSurvey {
  // For each column.
  std::vector<Profile> profiles;
  std::vector<bool> has_values;

  CsvOddities oddities;
};

class CsvFiles {
 public:
  // A cell for each column. A missing value is nullopt.
  using Row = std::span<const std::optional<std::string_view>>;
  using RowConsumer = std::function<void(Row, Place, const RecordParser&)>;

  CsvFiles(const Context& context, const Listing& files);

  const std::vector<CsvFile>& files() const { return files_; }
  const std::vector<std::string>& names() const { return names_; }
  // Whether some file has a heading for the column, or no file has a header.
  bool is_wanted_if_empty(std::size_t column) const { return wanted_if_empty_[column]; }
  // What to tell the user, if the files leave it open whether their first rows are data.
  std::optional<std::string> DoubtAboutHeader() const;

  // Leaves out blank rows and repeated headers. Throws for a row with too many cells.
  CsvOddities Read(const RowConsumer& consume) const;
  // Reads them to learn what each column holds. `also` may look at each row too.
  CsvSurvey Survey(const RowConsumer& also = {}) const;

 private:
  // True unless the options say whether there is a header, or some file clearly has one.
  bool IsHeaderInDoubt() const;
  void FindLayouts(const Listing& files);
  void CompareFirstRows();
  void MatchColumns();
  void ReadFile(const CsvFile& file, const RowConsumer& consume, CsvOddities& oddities) const;
  std::int64_t CountRows(const CsvFile& file) const;
  bool IsMissing(std::string_view cell) const;

  const Context& context_;
  std::vector<CsvFile> files_;
  std::vector<std::string> names_;
  std::vector<bool> wanted_if_empty_;
};

}  // namespace skep::importing
