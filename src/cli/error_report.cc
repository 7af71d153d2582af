#include "cli/error_report.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/secrets.h"
#include "cli/display_text.h"
#include "types/utf8.h"

namespace skep::cli {
namespace {

constexpr std::size_t kCharactersBefore = 60;
constexpr std::size_t kCharactersAfter = 30;

std::size_t AppendSource(std::string& out, std::string_view text) {
  std::string spaced(text);
  std::ranges::replace(spaced, '\t', ' ');
  return AppendVisible(out, spaced);
}

// The line at `position` and a caret under the place, or nothing if that would not help.
std::string Excerpt(const ScriptStatement& statement, Position position) {
  const std::string shown = HideCredentials(statement.text);
  const std::string_view text = shown;
  std::size_t line_start = 0;
  for (int line = statement.start.line; line < position.line; ++line) {
    line_start = text.find('\n', line_start);
    if (line_start++ == std::string_view::npos) {
      return {};
    }
  }
  const std::string_view line = text.substr(line_start, text.find('\n', line_start) - line_start);
  const int column = position.column - (line_start == 0 ? statement.start.column : 1);
  if (position.line < statement.start.line || column < 0 ||
      static_cast<std::size_t>(column) > CountCharacters(line)) {
    return {};
  }
  const std::string_view before = FirstCharacters(line, column);
  // Positions are in the text as substituted, which is not shown because it may hold secrets.
  const std::string_view earlier = text.substr(0, line_start + before.size());
  if (earlier.empty() || earlier.find("${") != std::string_view::npos) {
    return {};
  }
  const std::size_t hidden = column - std::min<std::size_t>(column, kCharactersBefore);
  const std::string_view after = FirstCharacters(line.substr(before.size()), kCharactersAfter);
  std::string excerpt = hidden > 0 ? "  ..." : "  ";
  std::size_t indent = excerpt.size();
  indent += AppendSource(excerpt, before.substr(FirstCharacters(before, hidden).size()));
  AppendSource(excerpt, after);
  excerpt += before.size() + after.size() < line.size() ? "..." : "";
  return fmt::format("\n{}\n{}^", excerpt, std::string(indent, ' '));
}

}  // namespace

std::string DescribeFailure(const Error& error, const ScriptStatement& statement,
                            std::string_view file) {
  const Error placed = error.At(statement.start);
  return fmt::format("{}{}{}{}", file, file.empty() ? "" : ": ", placed.Describe(),
                     Excerpt(statement, *placed.position()));
}

}  // namespace skep::cli
