// Requests about one path in S3, retried, with their failures as errors that name it.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "fs/s3_client.h"
#include "settings/settings.h"

namespace skep::s3 {

class Location {
 public:
  // Loads the module, but sends nothing.
  Location(const Settings& settings, std::string path);

  const std::string& path() const { return path_; }
  const std::string& key() const { return key_; }
  const ClientOptions& options() const { return options_; }
  // Of the keys below it.
  std::string Prefix() const { return key_.empty() ? "" : key_ + "/"; }

  using Attempt = std::function<Reply(Client&)>;
  Reply Try(const Attempt& attempt) const;
  // `action` completes "cannot ... <path>".
  void Require(std::string_view action, const Reply& reply) const;
  void Send(std::string_view action, const Attempt& attempt) const {
    Require(action, Try(attempt));
  }

  std::optional<Object> Head() const;
  // In order of key. Without `flat`, a key that ends in a slash stands for all below it.
  std::vector<Object> List(bool flat) const;
  bool HasKeysBelow() const;

 private:
  const Settings& settings_;
  std::string path_;
  std::string key_;
  ClientOptions options_;
  Client& client_;
};

// The part of a path after its bucket.
std::string KeyOf(std::string_view path);

}  // namespace skep::s3
