#include "import/csv_records.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "base/strings.h"
#include "format/text/findings.h"
#include "format/text/line_blocks.h"
#include "types/utf8.h"

namespace skep::importing {

RecordParser::RecordParser(CsvSyntax syntax) : syntax_(std::move(syntax)) {
  stops_['\n'] = stops_['\r'] = true;
  if (!syntax_.separator.empty()) {
    stops_[static_cast<unsigned char>(syntax_.separator[0])] = true;
  }
}

RecordParser::Status RecordParser::Parse(std::string_view text, bool at_end) {
  text_ = text;
  // Files that were joined end to end keep their marks.
  position_ = text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
  cells_.clear();
  unescaped_.clear();
  has_quotes_ = false;
  for (bool more = true; more;) {
    const std::size_t begin = position_;
    SkipSpaces();
    if (position_ < text.size() && text[position_] == syntax_.quote) {
      if (const Status status = TakeQuotedCell(); status != Status::kDone) {
        return position_ + syntax_.separator.size() > text.size() && !at_end ? Status::kUnfinished
                                                                             : status;
      }
    } else {
      position_ = begin;
      TakeBareCell();
    }
    more = AtSeparator();
    position_ += more ? syntax_.separator.size() : 0;
  }
  position_ += FirstLineSize(text.substr(position_));
  // Even after a line end: the LF of a CRLF may be yet to come.
  return position_ == text.size() && !at_end ? Status::kUnfinished : Status::kDone;
}

bool RecordParser::Next(InputText& input) {
  Status status = Parse(input.unread(), input.at_end());
  while (status == Status::kUnfinished && input.ReadMore()) {
    status = Parse(input.unread(), input.at_end());
  }
  if (status == Status::kDone) {
    input.Consume(position_);
    return position_ > 0;
  }
  const std::string place = input.place().ToString();
  const std::string sample = text::QuoteSample(Trim(text_.substr(0, FirstLineSize(text_))));
  if (status == Status::kUnfinished && !input.at_end()) {
    throw Error(ErrorCode::kLimitExceeded,
                fmt::format("{} starts a row of more than {} MB: {}", place,
                            text::kMaxLineSize >> 20, sample),
                "If quotes mean nothing in this file, give --quote none.");
  }
  throw Error(ErrorCode::kInvalid,
              fmt::format("{} has {}: {}", place,
                          status == Status::kUnfinished ? "a quote that is never closed"
                                                        : "text after a closing quote",
                          sample),
              "If quotes mean nothing in this file, give --quote none. If it writes a quote inside "
              "quotes as \\\", give --backslash-escapes.");
}

bool RecordParser::is_blank() const {
  return std::ranges::all_of(cells_, [](std::string_view cell) { return Trim(cell).empty(); });
}

bool RecordParser::AtSeparator() const {
  const std::string& separator = syntax_.separator;
  return position_ < text_.size() && !separator.empty() && text_[position_] == separator[0] &&
         (separator.size() == 1 || text_.substr(position_).starts_with(separator));
}

bool RecordParser::AtCellEnd() const {
  return position_ == text_.size() || text_[position_] == '\n' || text_[position_] == '\r' ||
         AtSeparator();
}

void RecordParser::SkipSpaces() {
  while (position_ < text_.size() && text_[position_] == ' ' && !AtSeparator()) {
    ++position_;
  }
}

void RecordParser::TakeBareCell() {
  const std::size_t begin = position_;
  while (position_ < text_.size() &&
         (!stops_[static_cast<unsigned char>(text_[position_])] || !AtCellEnd())) {
    ++position_;
  }
  std::string_view cell = text_.substr(begin, position_ - begin);
  const auto is_space = [&](char c) { return syntax_.trims && (c == ' ' || c == '\t'); };
  while (!cell.empty() && is_space(cell.front())) {
    cell.remove_prefix(1);
  }
  while (!cell.empty() && is_space(cell.back())) {
    cell.remove_suffix(1);
  }
  cells_.push_back(cell);
}

RecordParser::Status RecordParser::TakeQuotedCell() {
  const char quote = syntax_.quote.value();
  has_quotes_ = true;
  if (unescaped_.empty()) {
    unescaped_.reserve(text_.size());
  }
  const std::size_t begin = unescaped_.size();
  for (++position_; position_ < text_.size(); ++position_) {
    const char c = text_[position_];
    const char next = position_ + 1 < text_.size() ? text_[position_ + 1] : '\0';
    const bool escape = syntax_.backslash_escapes && c == '\\' && (next == quote || next == '\\');
    const bool becomes_lf = c == '\r' && !syntax_.keeps_line_ends;
    if (escape || (c == quote && next == quote) || (becomes_lf && next == '\n')) {
      unescaped_ += text_[++position_];
    } else if (c != quote) {
      unescaped_ += becomes_lf ? '\n' : c;
    } else {
      cells_.push_back(std::string_view(unescaped_).substr(begin));
      ++position_;
      SkipSpaces();
      return AtCellEnd() ? Status::kDone : Status::kStrayQuote;
    }
  }
  return Status::kUnfinished;
}

}  // namespace skep::importing
