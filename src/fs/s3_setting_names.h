// Sorts Hadoop's S3 settings, in all their spellings, into those that Skep obeys, those that only
// tune Hadoop's own client, and the rest, which it refuses.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "settings/settings.h"
#include "skep/error.h"

namespace skep::s3 {

// The obeyed settings that apply to one bucket. Each goes by what follows "fs.s3a." in its present
// name, such as "encryption.key".
class BucketSettings {
 public:
  // Throws if a setting that Skep refuses applies to the bucket.
  BucketSettings(const Settings& settings, std::string bucket);

  bool Has(std::string_view name) const { return values_.contains(name); }
  // Empty if it is not set.
  std::string Text(std::string_view name) const;
  // For a value that cannot be obeyed. It names the setting as the user spelled it.
  Error Refusal(std::string_view name, std::string hint) const;

 private:
  struct Given {
    int precedence = 0;
    std::string key;
    std::string value;
  };

  void Consider(const std::string& key, const std::string& value);
  void Keep(std::string_view name, Given given);
  Error RefusalOfKey(const std::string& key, std::string hint) const;

  std::string bucket_;
  std::map<std::string, Given, std::less<>> values_;
};

}  // namespace skep::s3
