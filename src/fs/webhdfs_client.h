// WebHDFS's requests and answers.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "fs/file_system.h"
#include "fs/http_client.h"
#include "settings/settings.h"

namespace skep::webhdfs {

struct Request {
  std::string method;
  std::string operation;  // With its parameters: "OPEN&offset=0".
  int body_file = -1;
  std::int64_t body_size = 0;
};

// Safe to share between threads.
class Client {
 public:
  explicit Client(const Settings& settings) : settings_(settings) {}

  // One attempt, which follows the name node to a data node. A failure's code is the name of
  // Hadoop's exception. Throws for a path that the server would take for another.
  HttpResponse Attempt(const std::string& path, const Request& request);
  // As many as it takes.
  HttpResponse AttemptWithRetries(const std::string& path, const Request& request);

  // One attempt to read up to `length` bytes, which may lie past the end that the name node knows.
  HttpResponse AttemptRead(const std::string& path, std::int64_t offset, std::int64_t length);

 private:
  // Sends a request to the name node whose turn it is, and does not follow a redirection.
  HttpResponse AskNameNode(const std::string& path, const Request& request);
  // The same, once it is known that the path will arrive as it is sent.
  HttpResponse AskAbout(const std::string& path, const Request& request);

  const Settings& settings_;
  std::atomic<std::size_t> name_node_ = 0;  // Moves on when one is down or stands by.
  std::mutex mutex_;
  std::map<std::vector<std::string>, bool> decodes_twice_;  // By the cluster's name nodes.
};

// `action` completes "cannot ... <path>".
void Require(std::string_view action, const std::string& path, const Reply& reply);

// The part after the root, as it goes into a URL.
std::string EncodePath(std::string_view path);
std::string EncodeText(std::string_view text);

// These throw if the body is not the answer that they expect.
FileInfo ParseStatus(const std::string& path, const std::string& body);
// Returns whether more entries follow.
bool ParseListing(const std::string& path, const std::string& body, Listing& entries);
// From a status: its owner, group and permissions. Sets `has_acl`.
std::string ParseOwnership(const std::string& path, const std::string& body, bool& has_acl);
bool ParseSuccess(const std::string& path, const std::string& body);

struct Access {
  std::string group;
  unsigned mode = 0;
  bool has_acl = false;
  bool is_encrypted = false;
};

// From a file's status.
Access ParseAccess(const std::string& path, const std::string& body);

}  // namespace skep::webhdfs
