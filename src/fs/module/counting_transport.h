// When a kept connection dies unanswered, libcurl sends the request again and tells no one. This
// gives the AWS SDK a transport that counts, for requests that must not be doubled unnoticed.
#pragma once

#include <aws/core/http/HttpClientFactory.h>
#include <aws/core/http/curl/CurlHttpClient.h>
#include <aws/core/http/standard/StandardHttpRequest.h>

#include "fs/module/abandonment.h"

namespace skep::s3 {

class CountingTransport final : public Aws::Http::CurlHttpClient {
 public:
  CountingTransport(const Aws::Client::ClientConfiguration& configuration, IsAbandoned is_abandoned)
      : CurlHttpClient(configuration), is_abandoned_(is_abandoned) {}

  // How many times this thread's latest request was sent.
  static int sendings() { return sendings_; }

 private:
  void OverrideOptionsOnConnectionHandle(CURL* handle) const override {
    sendings_ = 0;
    const curl_prereq_callback count = [](void*, char*, char*, int, int) {
      ++sendings_;
      return CURL_PREREQFUNC_OK;
    };
    curl_easy_setopt(handle, CURLOPT_PREREQFUNCTION, count);
    EndTransferWhen(handle, is_abandoned_);
  }

  const IsAbandoned is_abandoned_;
  static inline thread_local int sendings_ = 0;
};

class CountingTransportFactory final : public Aws::Http::HttpClientFactory {
 public:
  using Request = std::shared_ptr<Aws::Http::HttpRequest>;

  explicit CountingTransportFactory(IsAbandoned is_abandoned) : is_abandoned_(is_abandoned) {}

  void InitStaticState() override { CountingTransport::InitGlobalState(); }

  std::shared_ptr<Aws::Http::HttpClient> CreateHttpClient(
      const Aws::Client::ClientConfiguration& configuration) const override {
    return std::make_shared<CountingTransport>(configuration, is_abandoned_);
  }

  Request CreateHttpRequest(const Aws::String& uri, Aws::Http::HttpMethod method,
                            const Aws::IOStreamFactory& streams) const override {
    return CreateHttpRequest(Aws::Http::URI(uri), method, streams);
  }

  Request CreateHttpRequest(const Aws::Http::URI& uri, Aws::Http::HttpMethod method,
                            const Aws::IOStreamFactory& streams) const override {
    auto request = std::make_shared<Aws::Http::Standard::StandardHttpRequest>(uri, method);
    request->SetResponseStreamFactory(streams);
    return request;
  }

 private:
  const IsAbandoned is_abandoned_;
};

}  // namespace skep::s3
