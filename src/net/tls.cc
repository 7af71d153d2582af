#include "net/tls.h"

#include <cstring>

#include <fmt/format.h>
#include <openssl/err.h>
#include <openssl/ssl.h>

#include "net/trust_store.h"
#include "skep/error.h"

namespace skep {
namespace {

void RequireLoaded(int result, std::string_view what, const std::string& path) {
  if (result != 1) {
    throw Error(ErrorCode::kIo,
                fmt::format("cannot use {} as {}: {}", path, what, TakeTlsFailure()),
                "It must be a PEM file, with no passphrase.");
  }
}

}  // namespace

TlsContext::TlsContext() : context_(SSL_CTX_new(TLS_method()), SSL_CTX_free) {
  if (!context_) {
    throw Error(ErrorCode::kIo, "cannot start TLS: " + TakeTlsFailure());
  }
  SSL_CTX_set_min_proto_version(get(), TLS1_2_VERSION);
  // Messages carry their own lengths, so one that is cut short is noticed anyway.
  SSL_CTX_set_options(get(), SSL_OP_IGNORE_UNEXPECTED_EOF | SSL_OP_NO_RENEGOTIATION);
  // Otherwise it would ask for a passphrase on the terminal.
  SSL_CTX_set_default_passwd_cb(get(), [](char*, int, int, void*) { return 0; });
}

TlsContext TlsContext::ForServer(const std::string& certificate, const std::string& key,
                                 const std::string& client_authority) {
  TlsContext tls;
  RequireLoaded(SSL_CTX_use_certificate_chain_file(tls.get(), certificate.c_str()),
                "the certificate", certificate);
  RequireLoaded(SSL_CTX_use_PrivateKey_file(tls.get(), key.c_str(), SSL_FILETYPE_PEM), "the key",
                key);
  RequireLoaded(SSL_CTX_check_private_key(tls.get()), "the key", key);
  // Without a name for its sessions, OpenSSL fails a client with a certificate that resumes one.
  constexpr unsigned char kSessionName[] = "skep";
  SSL_CTX_set_session_id_context(tls.get(), kSessionName, sizeof kSessionName);
  if (!client_authority.empty()) {
    RequireLoaded(SSL_CTX_load_verify_file(tls.get(), client_authority.c_str()),
                  "the clients' authority", client_authority);
    SSL_CTX_set_verify(tls.get(), SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
  }
  return tls;
}

TlsContext TlsContext::ForClient(const std::string& trust_store, const std::string& password) {
  TlsContext tls;
  if (trust_store.empty()) {
    SSL_CTX_set_default_verify_paths(tls.get());
  } else {
    LoadTrustStore(SSL_CTX_get_cert_store(tls.get()), trust_store, password);
  }
  SSL_CTX_set_verify(tls.get(), SSL_VERIFY_PEER, nullptr);
  return tls;
}

std::string TakeTlsFailure() {
  const unsigned long code = ERR_get_error();
  ERR_clear_error();
  const char* reason =
      ERR_SYSTEM_ERROR(code) ? std::strerror(ERR_GET_REASON(code)) : ERR_reason_error_string(code);
  return reason != nullptr ? reason : "the connection was closed";
}

}  // namespace skep
