// Which `dfs` commands there are, and what each takes.

#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/strings.h"
#include "base/transformed.h"
#include "commands/dfs/commands.h"
#include "commands/dfs/request.h"
#include "fs/default_location.h"
#include "fs/paths.h"
#include "fs/trees.h"

namespace skep {
namespace dfs {
namespace {

constexpr std::size_t kAnyNumber = SIZE_MAX;

struct Command {
  std::string_view name;
  std::string_view options;  // Separated by spaces.
  std::size_t fewest_operands;
  std::size_t most_operands;
  Lines (*run)(const Request&);
  std::string_view implied = {};  // An option that the name stands for.
};

Lines LeaveAsIs(const Request& request) {
  request.Matches(std::span(request.operands).subspan(1));
  request.statement.warnings.Add(
      fmt::format("dfs {} changed nothing: Skep leaves owners, permissions and replication alone.",
                  request.name));
  return {};
}

// Whether a mode, such as 750 or go-r, may keep someone from reading.
bool Restricts(const std::string& mode) {
  if (!mode.empty() && mode.find_first_not_of("01234567") == std::string::npos) {
    constexpr std::string_view kReadable = "4567";
    return mode.size() < 3 || mode.find_first_not_of(kReadable, mode.size() - 3) != mode.npos;
  }
  return mode.find_first_of("-=") != std::string::npos;
}

// To pass over one of these would leave files open that the script meant to close. Hadoop's client
// for S3 passes over them too.
Lines ChangeAccess(const Request& request) {
  const auto is_object = [](const std::string& path) { return IsObjectPath(path); };
  if ((request.name != "-chmod" || Restricts(request.operands[0])) &&
      !std::ranges::all_of(std::span(request.operands).subspan(1), is_object)) {
    throw Error(ErrorCode::kUnsupported,
                fmt::format("dfs {} cannot restrict who reads a file", request.name),
                fmt::format("Run {0} or hdfs dfs -{0} outside Skep, or set "
                            "fs.permissions.umask-mode before the files are written.",
                            request.name.substr(1)));
  }
  return LeaveAsIs(request);
}

constexpr auto kCommands = std::to_array<Command>({
    {"-cat", "-ignoreCrc", 1, kAnyNumber, Print},
    {"-chgrp", "-R", 2, kAnyNumber, ChangeAccess},
    {"-chmod", "-R", 2, kAnyNumber, ChangeAccess},
    {"-chown", "-R", 2, kAnyNumber, ChangeAccess},
    {"-copyFromLocal", "-f -p -d", 2, kAnyNumber, Copy},
    {"-copyToLocal", "-f -p -ignoreCrc", 2, kAnyNumber, Copy},
    {"-count", "-h", 1, kAnyNumber, Count},
    {"-cp", "-f -p -d", 2, kAnyNumber, Copy},
    {"-du", "-s -h", 1, kAnyNumber, DiskUsage},
    {"-dus", "-h", 1, kAnyNumber, DiskUsage, "-s"},
    {"-get", "-f -p -ignoreCrc", 2, kAnyNumber, Copy},
    {"-getmerge", "-nl -skip-empty-file", 2, kAnyNumber, Merge},
    {"-head", "", 1, 1, Print},
    {"-ls", "-R -d -h -C", 0, kAnyNumber, List},
    {"-lsr", "-h -C", 0, kAnyNumber, List, "-R"},
    {"-mkdir", "-p", 1, kAnyNumber, MakeDirectories},
    {"-moveFromLocal", "", 2, kAnyNumber, Move},
    {"-mv", "", 2, kAnyNumber, Move},
    {"-put", "-f -p -d", 2, kAnyNumber, Copy},
    {"-rm", "-r -R -f -skipTrash", 1, kAnyNumber, Remove},
    {"-rmdir", "--ignore-fail-on-non-empty", 1, kAnyNumber, RemoveDirectories},
    {"-rmr", "-f -skipTrash", 1, kAnyNumber, Remove, "-r"},
    {"-setrep", "-R -w", 2, kAnyNumber, LeaveAsIs},
    {"-tail", "", 1, 1, Print},
    {"-test", "-d -e -f -s -z", 1, 1, Test},
    {"-touch", "", 1, kAnyNumber, Touch},
    {"-touchz", "", 1, kAnyNumber, Touch},
});

const Command& FindCommand(const std::string& name) {
  const auto* found = std::ranges::find(kCommands, name, &Command::name);
  if (found == kCommands.end()) {
    throw Error(
        ErrorCode::kUnsupported,
        name.empty() ? "dfs needs a command" : fmt::format("dfs {} is not supported", name),
        fmt::format("Skep has {}.", fmt::join(Transformed(kCommands, &Command::name), ", ")));
  }
  return *found;
}

// All but local paths, modes and owners are on the default file system.
void QualifyOperands(Request& request) {
  const Settings& settings = request.statement.settings;
  const std::string& name = request.name;
  if (request.operands.empty() && !DefaultFileSystem(settings).empty()) {
    request.operands = {"."};
  }
  std::span<std::string> paths = request.operands;
  if (name == "-put" || name.ends_with("FromLocal")) {
    paths = paths.last(1);
  } else if (name.starts_with("-get") || name == "-copyToLocal") {
    paths = paths.first(paths.size() - 1);
  } else if (name.starts_with("-ch") || name == "-setrep") {
    paths = paths.subspan(1);
  }
  for (std::string& path : paths) {
    path = OnDefaultFileSystem(settings, path);
  }
}

Lines RunCommand(Statement& statement, std::span<const std::string> words) {
  // Hadoop's own settings come first.
  while (!words.empty() && words[0].starts_with("-D")) {
    words = words.subspan(std::min<std::size_t>(words[0] == "-D" ? 2 : 1, words.size()));
  }
  const std::string name = words.empty() ? "" : words[0];
  const Command& command = FindCommand(name);
  Request request{statement, words[0], {std::string(command.implied)}};
  for (words = words.subspan(1); !words.empty() && words[0].starts_with('-');
       words = words.subspan(1)) {
    if (std::ranges::count(Split(command.options, ' '), words[0]) == 0) {
      throw Unsupported(fmt::format("dfs {} {}", command.name, words[0]));
    }
    request.options.insert(words[0]);
  }
  if (words.size() < command.fewest_operands || words.size() > command.most_operands) {
    throw Error(
        ErrorCode::kInvalid,
        fmt::format("dfs {} needs {}{}", command.name,
                    command.most_operands == kAnyNumber ? "at least " : "",
                    Counted(static_cast<std::int64_t>(command.fewest_operands), "operand")));
  }
  request.operands.assign(words.begin(), words.end());
  QualifyOperands(request);
  return command.run(request);
}

}  // namespace

Listing Request::Matches(std::span<const std::string> patterns) const {
  Listing all;
  for (const std::string& pattern : patterns) {
    Listing matches = Glob(statement.fs, ResolveLocation(pattern));
    if (matches.empty()) {
      throw Error(ErrorCode::kInvalidPath,
                  fmt::format("dfs {}: there is no {}", name, ResolveLocation(pattern)));
    }
    std::ranges::move(matches, std::back_inserter(all));
  }
  return all;
}

Listing Children(FileSystem& fs, const FileInfo& directory) {
  Listing entries = fs.List(directory.path).value_or(Listing());
  std::erase_if(entries, [](const FileInfo& entry) {
    const std::string_view name = BaseName(entry.path);
    return name.starts_with(".skep-") || (name.starts_with('.') && name.ends_with(".crc"));
  });
  return entries;
}

}  // namespace dfs

Rows Run(Statement& statement, const ast::Dfs& command) {
  const dfs::Lines lines = dfs::RunCommand(statement, command.arguments);
  return lines.empty() ? Rows() : TextColumn("DFS Output", lines);
}

}  // namespace skep
