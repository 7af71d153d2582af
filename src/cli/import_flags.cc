#include <array>

#include <fmt/format.h>

#include "base/strings.h"
#include "cli/flag.h"

namespace skep::cli {
namespace {

std::string ParseMark(Given text) {
  if (text == "tab" || text == "\\t") {
    return "\t";
  }
  return text == "none" ? "" : NotEmpty(text);
}

void AddPartitionColumns(Options& options, Given names) {
  for (const std::string& name : Split(names, ',')) {
    options.import.partition_by.push_back(NotEmpty(std::string(Trim(name))));
  }
}

void SetQuote(Options& options, Given text) {
  options.import.quote = ParseMark(text);
  if (options.import.quote->size() > 1) {
    throw UsageError(fmt::format("expected one character or none, but found '{}'", text));
  }
}

constexpr auto kImportFlags = std::to_array<Flag>({
    {"", "partition-by", "COL,...", "Partition the table by these columns", AddPartitionColumns},
    {"", "stored-as", "FORMAT", "orc, parquet, avro or textfile (default: orc)",
     [](Options& options, Given name) { options.import.stored_as = NotEmpty(name); }},
    {"", "type", "COL=TYPE", "Give a column this type",
     [](Options& options, Given text) { Assign(options.import.types, text); }},
    {"", "decimal", "point|comma", "The decimal mark",
     [](Options& options, Given name) {
       options.import.decimal_mark = ParseChoice<char>(name, {{"point", '.'}, {"comma", ','}});
     }},
    {"", "date-order", "ymd|dmy|mdy", "How to read dates such as 01/02/03",
     [](Options& options, Given name) {
       options.import.date_order =
           ParseChoice<DateOrder>(name, {{"ymd", DateOrder::kYearMonthDay},
                                         {"dmy", DateOrder::kDayMonthYear},
                                         {"mdy", DateOrder::kMonthDayYear}});
     }},
    {"", "null", "TEXT", "Read this text as NULL",
     [](Options& options, Given text) { options.import.null_texts.push_back(text); }},
    {"", "verbatim", "", "Keep the outer spaces of strings, and their spelling of accents",
     [](Options& options, Given on) { options.import.verbatim = ParseSwitch(on); }},
});

constexpr auto kTextFlags = std::to_array<Flag>({
    {"", "format", "csv|json", "What the text is",
     [](Options& options, Given name) {
       options.import.layout =
           ParseChoice<TextLayout>(name, {{"csv", TextLayout::kCsv}, {"json", TextLayout::kJson}});
     }},
    {"", "encoding", "NAME", "Such as windows-1252 (default: UTF-8, or as a byte-order mark says)",
     [](Options& options, Given name) { options.import.encoding = NotEmpty(name); }},
    {"", "separator", "TEXT", "What lies between cells: any text, tab or none",
     [](Options& options, Given text) { options.import.separator = ParseMark(text); }},
    {"", "quote", "CHARACTER", "What lies around cells, or none", SetQuote},
    {"", "backslash-escapes", "", "A quote inside quotes has a backslash before it",
     [](Options& options, Given on) { options.import.backslash_escapes = ParseSwitch(on); }},
    {"", "header", "", "The first row names the columns; --header=false says it is data",
     [](Options& options, Given on) { options.import.header = ParseSwitch(on); }},
    {"", "skip", "N", "Leave out this many lines above the table",
     [](Options& options, Given count) {
       options.import.skip_lines = ParseBetween(count, 0, INT32_MAX);
     }},
    {"", "skip-footer", "N", "Leave out this many rows at the end",
     [](Options& options, Given count) {
       options.import.skip_footer_rows = ParseBetween(count, 0, INT32_MAX);
     }},
});

}  // namespace

std::span<const Flag> TextFlags() {
  return kTextFlags;
}

std::span<const Flag> ImportFlags() {
  return kImportFlags;
}

}  // namespace skep::cli
