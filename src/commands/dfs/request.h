// What the `dfs` commands share.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "statement/statement.h"

namespace skep::dfs {

// One command, whose options and number of operands have been checked.
struct Request {
  Statement& statement;
  std::string name;  // Such as "-ls".
  std::set<std::string> options;
  std::vector<std::string> operands;

  bool Has(const char* option) const { return options.contains(option); }
  // What the patterns match. Throws if one matches nothing.
  Listing Matches(std::span<const std::string> patterns) const;
};

// What a command prints.
using Lines = std::vector<std::string>;

// reading.cc
Lines List(const Request& request);
Lines Print(const Request& request);  // -cat, -head and -tail
Lines DiskUsage(const Request& request);
Lines Count(const Request& request);
Lines Test(const Request& request);

// writing.cc. Each happens wholly or not at all.
Lines MakeDirectories(const Request& request);
Lines Remove(const Request& request);
Lines RemoveDirectories(const Request& request);
Lines Touch(const Request& request);
Lines Copy(const Request& request);
Lines Move(const Request& request);
Lines Merge(const Request& request);

// The entries of a directory, without Hadoop's checksum files and Skep's staging directories.
Listing Children(FileSystem& fs, const FileInfo& directory);

}  // namespace skep::dfs
