// jdbc:hive2://host:port/database;option=value?setting=value#variable=value
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "server/passwords.h"

namespace skep::server::hiveserver {

enum class Transport { kSasl, kNoSasl, kHttp };

struct ServerUrl {
  std::string host;
  int port = 10000;
  std::string database;  // Empty if it names none.
  Transport transport = Transport::kSasl;
  std::string http_path = "/cliservice";
  bool tls = false;
  std::string trust_store;  // Empty for the system's authorities.
  std::string trust_store_password;
  std::string principal;  // The server's, if the login is with Kerberos.
  Protections protections = kAnyProtection;
  KerberosLogin login;  // No URL gives this.
  Credentials credentials;
  std::map<std::string, std::string> settings;
  std::map<std::string, std::string> variables;
};

// Throws for what Skep cannot do, such as ZooKeeper discovery. Errors never quote the URL, which
// may hold a password. Options that only tune Hive's driver are ignored.
ServerUrl ParseServerUrl(std::string_view url);

}  // namespace skep::server::hiveserver
