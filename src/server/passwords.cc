#include "server/passwords.h"

#include <algorithm>
#include <fstream>

#include <fmt/format.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>

#include "base/strings.h"
#include "fs/file_descriptor.h"
#include "skep/error.h"
#include "types/value_text.h"

namespace skep::server {
namespace {

constexpr int kLogCost = 16;  // 64 MB.
constexpr int kLeastLogCost = 14;
constexpr int kMostLogCost = 20;
constexpr std::size_t kSaltBytes = 16;
constexpr std::size_t kHashBytes = 32;

unsigned char* Unsigned(std::string& bytes) {
  return reinterpret_cast<unsigned char*>(bytes.data());
}

std::string Scrypt(const std::string& password, std::string salt, int log_cost) {
  constexpr std::uint64_t kBlockSize = 8;
  constexpr std::uint64_t kMostMemory = std::uint64_t{2} << 30;
  std::string hash(kHashBytes, '\0');
  if (EVP_PBE_scrypt(password.data(), password.size(), Unsigned(salt), salt.size(),
                     std::uint64_t{1} << log_cost, kBlockSize, 1, kMostMemory, Unsigned(hash),
                     hash.size()) != 1) {
    throw Error(ErrorCode::kLimitExceeded, "there is not enough memory to hash a password");
  }
  return hash;
}

std::string KeyedDigest(const std::string& key, std::string text) {
  std::string digest(kHashBytes, '\0');
  Check(HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()), Unsigned(text), text.size(),
             Unsigned(digest), nullptr) != nullptr,
        "a digest can be computed");
  return digest;
}

bool EqualsInConstantTime(const std::string& left, const std::string& right) {
  return left.size() == right.size() && CRYPTO_memcmp(left.data(), right.data(), left.size()) == 0;
}

}  // namespace

std::string RandomBytes(std::size_t count) {
  std::string bytes(count, '\0');
  Check(RAND_bytes(Unsigned(bytes), static_cast<int>(count)) == 1, "random numbers can be had");
  return bytes;
}

std::string MakePasswordLine(const Credentials& credentials) {
  const auto is_unfit = [](unsigned char c) { return c <= ' ' || c == ':' || c == '#'; };
  if (credentials.user.empty() || std::ranges::any_of(credentials.user, is_unfit)) {
    throw Error(ErrorCode::kInvalid, "a user's name cannot be empty, or hold a space, ':' or '#'");
  }
  if (credentials.password.empty()) {
    throw Error(ErrorCode::kInvalid, "the password is empty");
  }
  const std::string salt = RandomBytes(kSaltBytes);
  std::string line = fmt::format("{}:scrypt:{}:", credentials.user, kLogCost);
  AppendBase64(line, salt);
  line += ':';
  AppendBase64(line, Scrypt(credentials.password, salt, kLogCost));
  return line;
}

PasswordFile::PasswordFile(const std::string& path) {
  constexpr const char* kHint = "`skep passwd USER` prints a line for it.";
  std::ifstream file(path);
  if (!file) {
    ThrowIoError("read the password file", path);
  }
  std::string line;
  for (int number = 1; std::getline(file, line); ++number) {
    if (Trim(line).empty() || line.starts_with('#')) {
      continue;
    }
    std::vector<std::string> parts = Split(Trim(line), ':');
    const bool is_scrypt = parts.size() == 5 && parts[1] == "scrypt";
    parts.resize(5);
    const std::int64_t log_cost = ParseInt64(parts[2]).value_or(0);
    Entry entry{static_cast<int>(log_cost), DecodeBase64(parts[3]).value_or(""),
                DecodeBase64(parts[4]).value_or("")};
    if (!is_scrypt || log_cost < kLeastLogCost || log_cost > kMostLogCost ||
        entry.salt.size() < kSaltBytes || entry.hash.size() != kHashBytes) {
      throw Error(ErrorCode::kInvalid,
                  fmt::format("line {} of {} is not a user and a hashed password", number, path),
                  kHint);
    }
    entries_[parts[0]] = std::move(entry);
  }
  if (entries_.empty()) {
    throw Error(ErrorCode::kInvalid, path + " names no user", kHint);
  }
}

bool PasswordFile::Admits(const Credentials& credentials) {
  const auto found = entries_.find(credentials.user);
  const bool is_known = found != entries_.end();
  // An unknown user takes as long to refuse as a wrong password.
  Entry& entry = is_known ? found->second : entries_.begin()->second;
  const std::string digest = KeyedDigest(digest_key_, credentials.password);
  const auto was_admitted = [&] {
    const std::scoped_lock lock(admitted_mutex_);
    return is_known && EqualsInConstantTime(digest, entry.admitted);
  };
  if (was_admitted()) {
    return true;
  }
  const std::scoped_lock hashing(hashing_mutex_);
  if (was_admitted()) {
    return true;
  }
  const std::string hash = Scrypt(credentials.password, entry.salt, entry.log_cost);
  if (!is_known || !EqualsInConstantTime(hash, entry.hash)) {
    return false;
  }
  const std::scoped_lock admitting(admitted_mutex_);
  entry.admitted = digest;
  return true;
}

}  // namespace skep::server
