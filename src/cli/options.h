// The program's arguments, spelled as hive and beeline spell them.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "server/options.h"
#include "skep/skep.h"

namespace skep::cli {

// kEscapedHive is kHive with \n and \r for the line breaks in values.
enum class OutputFormat { kHive, kEscapedHive, kTable, kTsv2, kCsv2, kJson, kVertical };

enum class Command {
  kSql,
  kDump,
  kCompact,
  kDoctor,
  kAttach,
  kImport,
  kMigrate,
  kBackup,
  kServe,
  kPasswd
};

struct Options {
  Command command = Command::kSql;
  std::string operand;  // The file to dump, the table to examine, or the tree to attach.
  std::string table;
  bool all = false;
  bool meta = false;
  bool json = false;
  bool verify = false;
  bool dry_run = false;
  bool has_migration_target = false;
  std::string warehouse;
  std::string metastore;
  std::vector<std::string> config_directories;
  std::vector<std::string> site_files;  // Those that were read.
  std::string server_url;               // -u
  std::string user;
  std::string password;
  ImportOptions import;
  MigrateOptions migrate;
  server::ServerOptions serve;
  SessionOptions session;
  std::vector<std::string> init_files;
  std::vector<std::string> scripts;  // -e
  std::optional<std::string> file;
  std::optional<OutputFormat> format;
  std::optional<bool> show_header;
  bool silent = false;
  bool verbose = false;
  bool force = false;
  bool help = false;
  bool version = false;
};

class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// `arguments` do not include the program's name. Throws UsageError. Site files are also looked for
// in `config_directories`, after those of --config.
Options ParseOptions(const std::vector<std::string>& arguments,
                     const std::vector<std::string>& config_directories = {});

std::string HelpText();

}  // namespace skep::cli
