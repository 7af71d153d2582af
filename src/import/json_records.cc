#include "import/json_records.h"

#include <fmt/format.h>

#include "base/strings.h"
#include "format/text/findings.h"
#include "format/text/line_blocks.h"
#include "types/utf8.h"

namespace skep::importing {

bool LooksLikeJson(std::string_view name, std::string_view start) {
  for (const std::string_view extension : {".json", ".jsonl", ".ndjson"}) {
    if (name.ends_with(extension) ||
        name.find(fmt::format("{}.", extension)) != std::string_view::npos) {
      return !name.ends_with(".csv");
    }
  }
  const auto accept = [&](char c) {
    start = Trim(start);
    const bool found = start.starts_with(c);
    start.remove_prefix(found ? 1 : 0);
    return found;
  };
  accept('[');
  return accept('{') && (accept('"') || accept('}'));
}

bool JsonRecords::Next() {
  SkipToRecord();
  const std::int64_t lines_on = input_.place().line - place_.line;
  place_ = input_.place();
  has_blank_lines_ = has_blank_lines_ || lines_on > 1;
  if (input_.unread().empty()) {
    if (in_array_) {
      throw Error(ErrorCode::kInvalid, fmt::format("{} ends inside its array", place_.path),
                  "The file may have been cut short.");
    }
    return false;
  }
  if (!input_.unread().starts_with('{')) {
    Refuse();
  }
  while (!document_.Parse(input_.unread())) {
    if (!input_.ReadMore()) {
      Refuse();
    }
  }
  input_.Consume(document_.Source(JsonDocument::kRoot).size());
  has_one_object_a_line_ =
      has_one_object_a_line_ && !in_array_ && lines_on > 0 && input_.place().line == place_.line;
  return true;
}

void JsonRecords::SkipToRecord() {
  while (true) {
    while (input_.unread().size() < kByteOrderMark.size() && input_.ReadMore()) {
    }
    const std::string_view rest = input_.unread();
    if (rest.starts_with(kByteOrderMark)) {
      input_.Consume(kByteOrderMark.size());
    } else if (rest.starts_with(in_array_ ? ']' : '[')) {
      in_array_ = !in_array_;
      input_.Consume(1);
    } else if (!rest.empty() &&
               std::string_view(" \t\r\n,").find(rest[0]) != std::string_view::npos) {
      input_.Consume(rest.starts_with("\r\n") ? 2 : 1);
    } else {
      return;
    }
  }
}

void JsonRecords::Refuse() const {
  const std::string_view rest = input_.unread();
  throw Error(
      ErrorCode::kInvalid,
      fmt::format("{} does not start a well-formed JSON object: {}", place_.ToString(),
                  text::QuoteSample(Trim(rest.substr(0, FirstLineSize(rest))))),
      fmt::format("Each row is an object of at most {} MB, with no comments, single quotes or "
                  "trailing commas. If the file is not JSON, give --format csv.",
                  text::kMaxLineSize >> 20));
}

}  // namespace skep::importing
