// How an object store encrypts an object at rest.
#pragma once

#include <string>

namespace skep {

struct Encryption {
  // In order of strength. With the last two, only those who may use the key can read the object.
  enum class Kind { kNone, kStoreKey, kKmsKey, kKmsKeyTwice };

  Kind kind = Kind::kNone;
  std::string key;  // Names a KMS key. Empty for the account's default one.

  auto operator<=>(const Encryption&) const = default;
};

// The stronger kind of the two, with the key of `preferred` if it names one.
inline Encryption Stronger(const Encryption& preferred, const Encryption& other) {
  return {preferred.kind < other.kind ? other.kind : preferred.kind,
          preferred.key.empty() ? other.key : preferred.key};
}

}  // namespace skep
