// The boundary of the module that holds libcurl.
#pragma once

#include <cstdint>
#include <string>

#include "fs/reply.h"

namespace skep {

struct HttpRequest {
  std::string method;
  std::string url;
  int body_file = -1;  // A descriptor, from whose start the body is read.
  std::int64_t body_size = 0;
  std::string authorization;
};

struct HttpResponse {
  Reply reply;
  std::string location;  // Of a redirection, which is not followed.
  std::string body;
};

}  // namespace skep

// One attempt. Connections are kept for later calls, which may come from several threads.
extern "C" [[gnu::visibility("default")]] void SkepSendHttpRequest(const skep::HttpRequest& request,
                                                                   skep::HttpResponse& response,
                                                                   skep::IsAbandoned is_abandoned);
