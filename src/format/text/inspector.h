// Works out why a reader's text did not fit its columns. Of clean text it looks at the first lines
// of a file, and searches each block for quotes and for bytes that are not UTF-8.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>

#include "format/text/findings.h"
#include "format/text/line_blocks.h"
#include "format/text/line_splitter.h"
#include "format/text/surplus.h"
#include "format/text/value_parser.h"

namespace skep::text {

class Inspector {
 public:
  // `options` and `dialect` must outlive it.
  Inspector(const ReadOptions& options, const Dialect& dialect, std::string path,
            std::int64_t range_offset, bool starts_file);

  // StartBlock, then StartLines for each run of its lines in turn. The calls that follow are about
  // the rows of that run.
  void StartBlock(const Block& block);
  void StartLines(const LineSplitter& lines);

  // In place of those two, for rows whose values are stored apart.
  void StartCells(std::size_t rows);
  void CheckCell(std::size_t column, std::size_t row, std::string_view cell) {
    if (surplus_) [[unlikely]] {
      FindSurplusOfCell(column, row, cell);
    }
  }

  void AddBadValues(std::size_t column, std::span<const BadValue> values);
  // For a value that has been read as text.
  void CheckEncoding(std::size_t column, std::size_t row, std::string_view text) {
    if (block_is_misencoded_) [[unlikely]] {
      NoteIfMisencoded(column, row, text);
    }
  }
  // Does nothing if something else explains the row.
  void Note(Oddity oddity, std::size_t row, std::string_view sample, const Type& type = {});

  const Findings& findings() const { return findings_; }
  // Whether a lossless read has met text that its rows do not show.
  bool found_loss() const { return found_loss_; }
  // In the range, before the current run.
  std::int64_t lines_before() const { return lines_before_; }
  std::int64_t lines_seen() const { return lines_before_ + static_cast<std::int64_t>(rows_); }

 private:
  bool IsLoss(Cause cause, std::string_view sample) const;
  void FindSurplusOfCell(std::size_t column, std::size_t row, std::string_view cell);
  void InspectTop();
  bool InspectSeparator(std::size_t row);
  void NoteLinesEqualTo(std::string_view text, Cause cause);
  void InspectDelimitedFields();
  void NoteIfQuoted(std::size_t column, std::size_t row, std::string_view field);
  void NoteIfMisencoded(std::size_t column, std::size_t row, std::string_view text);
  void Count(Oddity oddity, std::size_t row, std::string_view sample);

  const FileSchema& schema_;
  const Dialect& dialect_;
  const std::string path_;
  const std::int64_t range_offset_;
  const std::string empty_row_;     // Empty if such rows are no cause for a warning.
  std::vector<bool> is_read_text_;  // For each column up to the last one that is read.
  bool reads_text_ = false;
  bool awaits_top_;
  bool file_is_explained_ = false;  // By its separator or encoding.
  bool block_has_quotes_ = false;
  bool block_is_misencoded_ = false;

  const LineSplitter* lines_ = nullptr;
  std::int64_t lines_before_ = 0;
  std::size_t rows_ = 0;
  std::size_t top_rows_ = 0;               // Titles and the header, at the start of the run.
  std::map<std::size_t, bool> is_header_;  // For the other rows of the run that have been judged.
  Findings findings_;
  std::optional<SurplusFinder> surplus_;  // For a lossless read.
  bool found_loss_ = false;
};

}  // namespace skep::text
