// The password file. Each line is "user:scrypt:<log2 of the cost>:<salt>:<hash>", in Base64.
#pragma once

#include <map>
#include <mutex>
#include <string>

#include "net/sasl.h"

namespace skep::server {

// With a new salt, and without a line ending.
std::string MakePasswordLine(const Credentials& credentials);

// Fit for secrets.
std::string RandomBytes(std::size_t count);

// Safe to share between threads.
class PasswordFile {
 public:
  // Throws if a line is not as MakePasswordLine writes it. Blank lines and # comments are allowed.
  explicit PasswordFile(const std::string& path);

  // Slow, unless the same password has been admitted before: HTTP sends it with every call.
  bool Admits(const Credentials& credentials);

 private:
  struct Entry {
    int log_cost = 0;
    std::string salt;
    std::string hash;
    std::string admitted;  // A quick keyed digest of the password, once it has been seen.
  };

  const std::string digest_key_ = RandomBytes(32);
  std::map<std::string, Entry> entries_;
  std::mutex admitted_mutex_;
  std::mutex hashing_mutex_;  // Bounds the memory and the cores that guesses can take.
};

}  // namespace skep::server
