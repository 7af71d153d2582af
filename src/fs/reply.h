// How one attempt at a request to a remote store ended.
#pragma once

#include <string>

namespace skep {

struct Reply {
  int status = 0;           // HTTP's, or 0 if no whole answer came.
  std::string code;         // The store's name for its error, such as "NoSuchKey".
  std::string message;      // Its explanation, or the network's.
  bool was_resent = false;  // By the transport, within this attempt. Only StartUpload tells.
  bool is_lasting = false;  // A refusal, though its status is that of a passing failure.

  bool ok() const { return status / 100 == 2; }
};

// Whether the calling thread's attempt is no longer wanted.
using IsAbandoned = bool (*)();

}  // namespace skep
