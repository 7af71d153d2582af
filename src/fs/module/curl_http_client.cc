#include <unistd.h>

#include <array>
#include <memory>
#include <mutex>
#include <vector>

#include <curl/curl.h>

#include "base/forks.h"
#include "fs/http_client.h"
#include "fs/module/abandonment.h"
#include "fs/module/certificates.h"

namespace skep {
namespace {

// Borrows a handle, with the connections that it has kept open.
class PooledHandle {
 public:
  PooledHandle() {
    const std::scoped_lock lock(pool_.mutex);
    if (pool_.idle.empty()) {
      handle_ = curl_easy_init();
    } else {
      handle_ = pool_.idle.back();
      pool_.idle.pop_back();
    }
  }
  PooledHandle(const PooledHandle&) = delete;
  PooledHandle& operator=(const PooledHandle&) = delete;

  ~PooledHandle() {
    curl_easy_reset(handle_);
    const std::scoped_lock lock(pool_.mutex);
    pool_.idle.push_back(handle_);
  }

  CURL* get() const { return handle_; }

 private:
  struct Pool {
    std::mutex mutex;
    std::vector<CURL*> idle;
  };

  // A forked child must not speak on its parent's connections.
  Pool& pool_ = OfThisProcess<Pool>();
  CURL* handle_;
};

struct BodySource {
  int file;
  off_t offset = 0;
};

std::size_t ReadBody(char* buffer, std::size_t size, std::size_t count, void* state) {
  auto& source = *static_cast<BodySource*>(state);
  const ssize_t got = source.file < 0 ? 0 : pread(source.file, buffer, size * count, source.offset);
  if (got < 0) {
    return CURL_READFUNC_ABORT;
  }
  source.offset += got;
  return static_cast<std::size_t>(got);
}

std::size_t KeepAnswer(char* bytes, std::size_t size, std::size_t count, void* state) {
  static_cast<std::string*>(state)->append(bytes, size * count);
  return size * count;
}

}  // namespace
}  // namespace skep

void SkepSendHttpRequest(const skep::HttpRequest& request, skep::HttpResponse& response,
                         skep::IsAbandoned is_abandoned) {
  [[maybe_unused]] static const CURLcode kStarted = curl_global_init(CURL_GLOBAL_DEFAULT);
  const std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers(
      curl_slist_append(nullptr, "Expect:"), curl_slist_free_all);
  if (!request.authorization.empty()) {
    curl_slist_append(headers.get(), ("Authorization: " + request.authorization).c_str());
  }
  response = {};
  std::array<char, CURL_ERROR_SIZE> reason = {};
  skep::BodySource source{request.body_file};
  const skep::PooledHandle handle;
  CURL* curl = handle.get();
  curl_easy_setopt(curl, CURLOPT_URL, request.url.c_str());
  curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(curl, CURLOPT_PROXY, "");  // As Hadoop's own client, it goes straight there.
  curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request.method.c_str());
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  if (static const char* const kBundle = skep::CertificateBundle(); kBundle != nullptr) {
    curl_easy_setopt(curl, CURLOPT_CAINFO, kBundle);
  }
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, 5L);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, 60L);
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, reason.data());
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, skep::KeepAnswer);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &response.body);
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers.get());
  skep::EndTransferWhen(curl, is_abandoned);
  if (request.method == "PUT") {
    curl_easy_setopt(curl, CURLOPT_UPLOAD, 1L);
    curl_slist_append(headers.get(), "Content-Type: application/octet-stream");
    curl_easy_setopt(curl, CURLOPT_INFILESIZE_LARGE, static_cast<curl_off_t>(request.body_size));
    curl_easy_setopt(curl, CURLOPT_READFUNCTION, skep::ReadBody);
    curl_easy_setopt(curl, CURLOPT_READDATA, &source);
  }
  if (const CURLcode result = curl_easy_perform(curl); result != CURLE_OK) {
    response.reply.message = reason[0] != '\0' ? reason.data() : curl_easy_strerror(result);
    return;
  }
  long status = 0;
  const char* location = nullptr;
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
  curl_easy_getinfo(curl, CURLINFO_REDIRECT_URL, &location);
  response.reply.status = static_cast<int>(status);
  response.location = location != nullptr ? location : "";
}
