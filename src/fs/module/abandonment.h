// Ends a transfer that its thread no longer wants, even if the server has gone silent.
#pragma once

#include <curl/curl.h>

#include "fs/reply.h"

namespace skep {

// libcurl asks whenever bytes move, and otherwise about once a second.
inline void EndTransferWhen(CURL* handle, IsAbandoned is_abandoned) {
  const curl_xferinfo_callback ask = [](void* test, curl_off_t, curl_off_t, curl_off_t,
                                        curl_off_t) {
    return reinterpret_cast<IsAbandoned>(test)() ? 1 : 0;
  };
  curl_easy_setopt(handle, CURLOPT_XFERINFOFUNCTION, ask);
  curl_easy_setopt(handle, CURLOPT_XFERINFODATA, reinterpret_cast<void*>(is_abandoned));
  curl_easy_setopt(handle, CURLOPT_NOPROGRESS, 0L);
}

}  // namespace skep
