#include "import/streaming_log.h"

#include <map>
#include <set>

#include <fmt/format.h>

#include "base/strings.h"
#include "fs/paths.h"
#include "functions/json.h"
#include "import/input_text.h"

namespace skep::importing {
namespace {

// There is one for each batch, named by its number. "9.compact" has all the batches up to 9.
Listing CurrentLogFiles(const Listing& log) {
  constexpr std::string_view kCompact = ".compact";
  std::map<std::int64_t, const FileInfo*> batches;
  for (const FileInfo& file : log) {
    std::string_view name = BaseName(file.path);
    name.remove_suffix(name.ends_with(kCompact) ? kCompact.size() : 0);
    if (const std::optional<std::int64_t> number = ParseInt64(name)) {
      batches[*number] = &file;
    }
  }
  Listing current;
  for (const auto& [number, file] : batches) {
    if (file->path.ends_with(kCompact)) {
      current.clear();
    }
    current.push_back(*file);
  }
  return current;
}

// After a line with the version, each is an object with a path. Only the name is kept, since the
// tree may have been moved, and Spark puts a UUID in each.
void AddCommittedNames(const Context& context, const FileInfo& file, std::set<std::string>& names) {
  const ImportOptions plain;
  const Context own{plain, context.fs, context.settings, context.cancellation, context.warnings};
  InputText input(own, file);
  JsonDocument entry;
  std::string scratch;
  for (input.SkipLines(1); !input.unread().empty() || input.ReadMore(); input.SkipLines(1)) {
    while (input.unread().find('\n') == std::string_view::npos && input.ReadMore()) {
    }
    if (entry.Parse(input.unread().substr(0, input.unread().find('\n')))) {
      if (const auto path = entry.Member(JsonDocument::kRoot, "path")) {
        names.emplace(BaseName(entry.Unquoted(*path, scratch)));
      }
    }
  }
}

}  // namespace

void RefuseUncommittedFiles(const Context& context, const Listing& files, std::string top) {
  while (BaseName(top).find('=') != std::string_view::npos) {
    top = ParentPath(top);
  }
  const std::string log = JoinPath(top, "_spark_metadata");
  const std::optional<Listing> entries = context.fs.List(log);
  if (!entries) {
    return;
  }
  std::set<std::string> committed;
  for (const FileInfo& file : CurrentLogFiles(*entries)) {
    AddCommittedNames(context, file, committed);
  }
  for (const FileInfo& file : files) {
    if (!committed.contains(std::string(BaseName(file.path)))) {
      throw Error(
          ErrorCode::kInvalid,
          fmt::format("{} is not listed in {}, so Spark does not count its rows", file.path, log),
          "If a failed task left it, move it away. If the stream is running, try again. If "
          "the log is out of date, move that away.");
    }
  }
}

}  // namespace skep::importing
