// Certificates and keys. TLS 1.2 is the oldest version spoken.
#pragma once

#include <memory>
#include <string>

struct ssl_ctx_st;

namespace skep {

// Safe to share between threads.
class TlsContext {
 public:
  // With a `client_authority`, clients must show a certificate that it signed.
  static TlsContext ForServer(const std::string& certificate, const std::string& key,
                              const std::string& client_authority = {});
  // Trusts the certificates of a PEM, JKS or PKCS #12 file, or the system's if it is not named.
  // Only the last kind needs its password.
  static TlsContext ForClient(const std::string& trust_store, const std::string& password = {});

  ssl_ctx_st* get() const { return context_.get(); }

 private:
  TlsContext();

  std::shared_ptr<ssl_ctx_st> context_;
};

// Takes OpenSSL's reason for this thread's last failure.
std::string TakeTlsFailure();

}  // namespace skep
