// A session on a HiveServer2, Skep's or Hive's.
#pragma once

#include <memory>
#include <string>

#include "server/passwords.h"
#include "skep/skep.h"

namespace skep::server {

// `url` starts with jdbc:hive2://. A part of `credentials` that is empty is taken from it.
// In results, all that is not a number, a boolean or binary is a STRING, as the server sends it.
std::unique_ptr<StatementRunner> ConnectToServer(const std::string& url,
                                                 const Credentials& credentials,
                                                 SessionOptions options);

}  // namespace skep::server
