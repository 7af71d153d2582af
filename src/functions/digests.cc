// Hashes, digests and ciphers.
#include "functions/digests.h"

#include <zlib.h>

#include <fmt/format.h>
#include <openssl/evp.h>

#include "functions/families.h"
#include "functions/hash.h"
#include "functions/md5_lanes.h"
#include "skep/error.h"

namespace skep {
namespace {

using enum TypeKind;

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

const unsigned char* Bytes(Text text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

Binder Hashing(HashVersion version) {
  return [version](const FunctionCall& call) {
    return Bound(
        call, ArgumentTypes(call), kInt,
        [version, zone = call.context.zone](Columns columns, std::size_t rows, ColumnWriter& out) {
          HashRows(columns, version, {reinterpret_cast<std::int32_t*>(out.data()), rows}, zone);
        });
  };
}

// Two digits for each byte, in lower case.
void WriteHex(char* target, Text bytes) {
  static constexpr auto kPairs = [] {
    constexpr Text kDigits = "0123456789abcdef";
    std::array<std::array<char, 2>, 256> pairs{};
    for (std::size_t byte = 0; byte < pairs.size(); ++byte) {
      pairs[byte] = {kDigits[byte / 16], kDigits[byte % 16]};
    }
    return pairs;
  }();
  for (const unsigned char byte : bytes) {
    std::memcpy(target, kPairs[byte].data(), 2);
    target += 2;
  }
}

Kernel Md5Kernel() {
  return [digest = Digest("MD5"), hex = std::string()](Columns arguments, std::size_t rows,
                                                       ColumnWriter& out) mutable {
    std::array<Text, kMd5Lanes> messages;
    std::array<std::size_t, kMd5Lanes> their_rows{};
    std::size_t waiting = 0;
    const auto digest_waiting = [&] {
      const auto sums = Md5OfEach({messages.data(), waiting});
      char digits[kMd5Lanes][2 * sizeof(Md5Sum)];
      for (std::size_t i = 0; i < waiting; ++i) {
        WriteHex(digits[i], {sums[i].data(), sums[i].size()});
      }
      for (std::size_t i = 0; i < waiting; ++i) {
        out.Set(their_rows[i], Text(digits[i], sizeof digits[i]));
      }
      waiting = 0;
    };
    VisitValidRows(arguments, rows, out, [&](std::size_t row) {
      const auto message = arguments[0].Get<Text>(row);
      if (message.size() > kLongestMd5Message) {
        hex.clear();
        digest.AppendHex(hex, message);
        return out.Set(row, hex);
      }
      messages[waiting] = message;
      their_rows[waiting] = row;
      if (++waiting == kMd5Lanes) {
        digest_waiting();
      }
    });
    digest_waiting();
  };
}

Binder Digesting(const char* algorithm) {
  return Fixed({kString}, kString,
               Strict([digest = Digest(algorithm)](std::string& out, Text bytes) mutable {
                 digest.AppendHex(out, bytes);
               }));
}

Kernel Sha2Kernel() {
  return Strict([digests = std::array{Digest("SHA224"), Digest("SHA256"), Digest("SHA384"),
                                      Digest("SHA512")}](std::string& out, Text bytes,
                                                         std::int32_t bits) mutable {
    constexpr std::array kBits = {224, 256, 384, 512};
    const auto* found = std::ranges::find(kBits, bits == 0 ? 256 : bits);
    if (found != kBits.end()) {
      digests[found - kBits.begin()].AppendHex(out, bytes);
    }
    return found != kBits.end();
  });
}

// Hive uses Java's default for AES: ECB mode with PKCS#5 padding.
Binder Aes(bool encrypt) {
  const auto run = [encrypt](std::string& out, Text input, Text key) {
    const EVP_CIPHER* cipher = key.size() == 16   ? EVP_aes_128_ecb()
                               : key.size() == 24 ? EVP_aes_192_ecb()
                               : key.size() == 32 ? EVP_aes_256_ecb()
                                                  : nullptr;
    if (cipher == nullptr || (!encrypt && input.empty())) {
      return cipher != nullptr;
    }
    const Owned<EVP_CIPHER_CTX> context(EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free);
    out.resize(input.size() + EVP_MAX_BLOCK_LENGTH);
    auto* output = reinterpret_cast<unsigned char*>(out.data());
    int body = 0;
    int tail = 0;
    const bool ok =
        EVP_CipherInit(context.get(), cipher, Bytes(key), nullptr, encrypt ? 1 : 0) == 1 &&
        EVP_CipherUpdate(context.get(), output, &body, Bytes(input),
                         static_cast<int>(input.size())) == 1 &&
        EVP_CipherFinal(context.get(), output + body, &tail) == 1;
    out.resize(body + tail);
    return ok;
  };
  return Fixed({kBinary, kBinary}, kBinary, Strict(run));
}

}  // namespace

struct Digest::State {
  Owned<EVP_MD> method;
  Owned<EVP_MD_CTX> context{EVP_MD_CTX_new(), EVP_MD_CTX_free};
};

Digest::Digest(const char* algorithm) : algorithm_(algorithm) {}
Digest::Digest(const Digest& other) : algorithm_(other.algorithm_) {}
Digest::~Digest() = default;

void Digest::AppendHex(std::string& out, std::string_view bytes) {
  if (!state_) {
    state_ = std::make_unique<State>(
        Owned<EVP_MD>(EVP_MD_fetch(nullptr, algorithm_, nullptr), EVP_MD_free));
  }
  unsigned char sum[EVP_MAX_MD_SIZE];
  unsigned size = 0;
  EVP_MD_CTX* context = state_->context.get();
  if (!state_->method || context == nullptr ||
      EVP_DigestInit_ex(context, state_->method.get(), nullptr) != 1 ||
      EVP_DigestUpdate(context, bytes.data(), bytes.size()) != 1 ||
      EVP_DigestFinal_ex(context, sum, &size) != 1) {
    throw Error(ErrorCode::kUnsupported, fmt::format("OpenSSL cannot compute {}", algorithm_));
  }
  out.resize(out.size() + 2 * size);
  WriteHex(out.data() + out.size() - 2 * size, {reinterpret_cast<const char*>(sum), size});
}

void AddDigests(Family family) {
  family.Scalar("hash", "hash(a, ...)", "Hive's hash code, as in bucketing version 1.",
                Hashing(HashVersion::kOne));
  family.Scalar("murmur_hash", "murmur_hash(a, ...)", "The hash code of bucketing version 2.",
                Hashing(HashVersion::kTwo));
  family.Scalar("crc32", "crc32(bytes)", "The CRC-32 checksum.",
                Fixed({kString}, kBigInt, Strict([](Text bytes) {
                        return static_cast<std::int64_t>(crc32_z(0, Bytes(bytes), bytes.size()));
                      })));
  family.Scalar("md5", "md5(bytes)", "The MD5 digest in hex.",
                Fixed({kString}, kString, Md5Kernel()));
  family.Scalar("sha1 sha", "sha1(bytes)", "The SHA-1 digest in hex.", Digesting("SHA1"));
  family.Scalar("sha2", "sha2(bytes, bits)",
                "The SHA-2 digest of 224, 256 (or 0), 384 or 512 bits, in hex.",
                Fixed({kString, kInt}, kString, Sha2Kernel()));
  family.Scalar("aes_encrypt", "aes_encrypt(bytes, key)",
                "Encrypts with AES in ECB mode. NULL unless the key has 16, 24 or 32 bytes.",
                Aes(true));
  family.Scalar("aes_decrypt", "aes_decrypt(bytes, key)", "Reverses aes_encrypt, or gives NULL.",
                Aes(false));
}

}  // namespace skep
