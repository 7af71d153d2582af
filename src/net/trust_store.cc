#include "net/trust_store.h"

#include <fstream>
#include <memory>
#include <sstream>

#include <fmt/format.h>
#include <openssl/pkcs12.h>
#include <openssl/x509.h>

#include "net/socket.h"
#include "skep/error.h"

namespace skep {
namespace {

constexpr std::string_view kJksMagic{"\xFE\xED\xFE\xED\0\0\0\2", 8};

// Each returns whether it added any. A JKS file's password guards only its keys.
bool AddFromJks(X509_STORE* store, std::string_view rest) {
  const auto take = [&](std::size_t size) {
    const std::string_view taken = rest.substr(0, size);
    rest.remove_prefix(taken.size());
    return taken;
  };
  const auto take_sized = [&](std::size_t width) { return take(DecodeUint32(take(width))); };
  bool any = false;
  take(kJksMagic.size());
  for (std::uint32_t left = DecodeUint32(take(4)); left > 0 && !rest.empty(); --left) {
    const bool has_key = DecodeUint32(take(4)) == 1;
    take_sized(2);  // Its alias,
    take(8);        // and date.
    if (has_key) {
      take_sized(4);
    }
    for (std::uint32_t count = has_key ? DecodeUint32(take(4)) : 1; count > 0 && !rest.empty();
         --count) {
      take_sized(2);  // "X.509"
      const std::string_view der = take_sized(4);
      const auto* next = reinterpret_cast<const unsigned char*>(der.data());
      const std::unique_ptr<X509, decltype(&X509_free)> certificate(
          d2i_X509(nullptr, &next, std::ssize(der)), X509_free);
      any = (certificate && X509_STORE_add_cert(store, certificate.get()) == 1) || any;
    }
  }
  return any;
}

bool AddFromPkcs12(X509_STORE* store, std::string_view bytes, const std::string& password) {
  const auto* next = reinterpret_cast<const unsigned char*>(bytes.data());
  const std::unique_ptr<PKCS12, decltype(&PKCS12_free)> file(
      d2i_PKCS12(nullptr, &next, std::ssize(bytes)), PKCS12_free);
  STACK_OF(X509)* certificates = nullptr;
  bool any = false;
  if (file && PKCS12_parse(file.get(), password.c_str(), nullptr, nullptr, &certificates) == 1) {
    for (int i = 0; i < sk_X509_num(certificates); ++i) {
      any = X509_STORE_add_cert(store, sk_X509_value(certificates, i)) == 1 || any;
    }
  }
  OSSL_STACK_OF_X509_free(certificates);
  return any;
}

}  // namespace

void LoadTrustStore(x509_store_st* store, const std::string& path, const std::string& password) {
  std::ostringstream content;
  content << std::ifstream(path, std::ios::binary).rdbuf();
  const std::string bytes = std::move(content).str();
  const bool is_der = bytes.starts_with("\x30\x82") || bytes.starts_with("\x30\x83");
  if (!(bytes.starts_with(kJksMagic) ? AddFromJks(store, bytes)
        : is_der                     ? AddFromPkcs12(store, bytes, password)
                                     : X509_STORE_load_file(store, path.c_str()) == 1)) {
    throw Error(ErrorCode::kIo,
                fmt::format("cannot use {} as the trust store: {}", path, TakeTlsFailure()),
                "It must be a PEM or JKS file, or a PKCS #12 one with its password.");
  }
}

}  // namespace skep
