// What Session::Import takes and gives. docs/import.md explains each option by its flag.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace skep {

enum class TextLayout { kCsv, kJson };
enum class DateOrder { kYearMonthDay, kDayMonthYear, kMonthDayYear };

// What is left unset is inferred from the files.
struct ImportOptions {
  std::vector<std::string> files;  // Or directories, or patterns.
  std::string table;               // "name" or "database.name". It must not exist.
  std::vector<std::string> partition_by;
  std::string stored_as = "orc";
  bool dry_run = false;

  // How text is laid out. Session::Attach takes these too.
  std::optional<TextLayout> layout;
  std::optional<std::string> encoding;
  std::optional<std::string> separator;  // Empty for one column.
  std::optional<std::string> quote;      // One byte, or empty for none.
  bool backslash_escapes = false;        // Inside quotes.
  std::optional<bool> header;
  std::optional<std::int64_t> skip_lines;
  std::optional<std::int64_t> skip_footer_rows;

  // How its values are spelled.
  std::optional<char> decimal_mark;
  std::optional<DateOrder> date_order;
  std::vector<std::string> null_texts;
  std::map<std::string, std::string> types;  // A primitive type for some of the columns.
  bool verbatim = false;                     // Strings are neither trimmed nor normalised.
};

struct ImportReport {
  std::string definition;  // The CREATE TABLE statement, without a semicolon.
  std::int64_t rows = 0;   // 0 in a dry run.
};

// What Session::AttachAll made of one directory or file.
struct FoundTable {
  enum class Fate { kAttached, kAlreadyAttached, kSkipped };

  std::string location;
  std::string table;  // "database.name". Empty for what could be no table.
  Fate fate = Fate::kSkipped;
  std::string reason;  // Why it was skipped.
};

}  // namespace skep
