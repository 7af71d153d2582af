// The `dfs` commands that only look. Their output has Hadoop's columns, which scripts take apart.

#include <algorithm>

#include <fmt/format.h>

#include "base/strings.h"
#include "commands/dfs/request.h"
#include "fs/paths.h"
#include "fs/streams.h"

namespace skep::dfs {
namespace {

struct TreeSize {
  std::int64_t directories = 0;
  std::int64_t files = 0;
  std::int64_t bytes = 0;
};

void AddTree(const Request& request, const FileInfo& entry, TreeSize& size) {
  request.statement.cancellation.ThrowIfRequested();
  if (!entry.is_directory) {
    ++size.files;
    size.bytes += entry.size;
    return;
  }
  ++size.directories;
  for (const FileInfo& child : Children(request.statement.fs, entry)) {
    AddTree(request, child, size);
  }
}

TreeSize SizeOfTree(const Request& request, const FileInfo& entry) {
  TreeSize size;
  AddTree(request, entry, size);
  return size;
}

std::string SizeText(const Request& request, std::int64_t bytes) {
  return request.Has("-h") ? FormatBytes(bytes) : std::to_string(bytes);
}

// Permissions, replication, owner, group, size, date, time and path. Skep knows two of them.
std::string EntryLine(const Request& request, const FileInfo& entry) {
  if (request.Has("-C")) {
    return entry.path;
  }
  return fmt::format("{}{:?<9}   ? ? ? {:>10} ? ? {}", entry.is_directory ? 'd' : '-', "",
                     SizeText(request, entry.is_directory ? 0 : entry.size), entry.path);
}

void ListDirectory(const Request& request, const FileInfo& directory, Lines& lines) {
  request.statement.cancellation.ThrowIfRequested();
  const Listing children = Children(request.statement.fs, directory);
  if (!children.empty() && !request.Has("-R") && !request.Has("-C")) {
    lines.push_back(fmt::format("Found {} items", children.size()));
  }
  for (const FileInfo& child : children) {
    lines.push_back(EntryLine(request, child));
    if (child.is_directory && request.Has("-R")) {
      ListDirectory(request, child, lines);
    }
  }
}

}  // namespace

Lines List(const Request& request) {
  Lines lines;
  for (const FileInfo& entry :
       request.Matches(request.operands.empty() ? Lines{"."} : request.operands)) {
    if (entry.is_directory && !request.Has("-d")) {
      ListDirectory(request, entry, lines);
    } else {
      lines.push_back(EntryLine(request, entry));
    }
  }
  return lines;
}

Lines Print(const Request& request) {
  constexpr std::int64_t kEndSize = 1024;
  constexpr std::int64_t kMostBytes = 256 << 20;
  std::string text;
  const auto check_room = [&](std::int64_t size) {
    if (std::ssize(text) + size > kMostBytes) {
      throw Error(ErrorCode::kLimitExceeded, "dfs -cat prints at most " + FormatBytes(kMostBytes),
                  "Use dfs -getmerge.");
    }
  };
  for (const FileInfo& entry : request.Matches(request.operands)) {
    if (entry.is_directory) {
      throw Error(ErrorCode::kInvalidPath,
                  fmt::format("dfs {}: {} is a directory", request.name, entry.path),
                  "Add /* for its files.");
    }
    if (IsStream(entry)) {
      const std::size_t begin = text.size();
      ReadStream(entry, request.statement.tables.confinement, request.statement.cancellation,
                 [&](std::string_view bytes) {
                   check_room(std::ssize(bytes));
                   text += bytes;
                 });
      if (request.name != "-cat" && std::cmp_greater(text.size() - begin, kEndSize)) {
        text.erase(request.name == "-tail" ? begin : begin + kEndSize,
                   text.size() - begin - kEndSize);
      }
      continue;
    }
    const std::unique_ptr<InputFile> file = request.statement.fs.Open(entry.path);
    const std::int64_t size =
        request.name == "-cat" ? file->size() : std::min(file->size(), kEndSize);
    check_room(size);
    text.resize(text.size() + size);
    file->ReadAt(request.name == "-tail" ? file->size() - size : 0, std::span(text).last(size));
  }
  Lines lines = Split(text, '\n');
  if (!lines.empty() && lines.back().empty()) {
    lines.pop_back();
  }
  return lines;
}

Lines DiskUsage(const Request& request) {
  Lines lines;
  for (const FileInfo& match : request.Matches(request.operands)) {
    const bool whole = request.Has("-s") || !match.is_directory;
    for (const FileInfo& entry : whole ? Listing{match} : Children(request.statement.fs, match)) {
      lines.push_back(fmt::format("{0}  {0}  {1}",
                                  SizeText(request, SizeOfTree(request, entry).bytes), entry.path));
    }
  }
  return lines;
}

Lines Count(const Request& request) {
  Lines lines;
  for (const FileInfo& entry : request.Matches(request.operands)) {
    const TreeSize size = SizeOfTree(request, entry);
    lines.push_back(fmt::format("{:>12} {:>12} {:>18} {}", size.directories, size.files,
                                SizeText(request, size.bytes), entry.path));
  }
  return lines;
}

// As in Hive, a test that does not hold fails the statement.
Lines Test(const Request& request) {
  const auto holds = [&](const FileInfo& entry) {
    const bool empty = entry.is_directory || entry.size == 0;
    return (!request.Has("-d") || entry.is_directory) &&
           (!request.Has("-f") || !entry.is_directory) && (!request.Has("-s") || !empty) &&
           (!request.Has("-z") || empty);
  };
  if (!std::ranges::all_of(request.Matches(request.operands), holds)) {
    throw Error(ErrorCode::kInvalidPath,
                "dfs -test does not hold for " + ResolveLocation(request.operands[0]));
  }
  return {};
}

}  // namespace skep::dfs
