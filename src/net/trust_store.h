// Files of trusted certificates, as OpenSSL and Java keep them.
#pragma once

#include <string>

struct x509_store_st;

namespace skep {

// Throws unless the file is PEM, JKS or PKCS #12, and has a certificate.
void LoadTrustStore(x509_store_st* store, const std::string& path, const std::string& password);

}  // namespace skep
