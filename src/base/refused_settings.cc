#include "base/refused_settings.h"

#include <algorithm>
#include <array>
#include <span>

#include <fmt/format.h>

#include "base/strings.h"
#include "base/value_text.h"
#include "skep/error.h"

namespace skep {
namespace {

struct Refusal {
  std::string_view key;       // In lower case. One that ends in a dot is a prefix.
  std::string_view harmless;  // The one value, besides an empty one, that asks for nothing.
  const char* hint;
};

constexpr const char* kCatalogHint =
    "Name the catalog with --metastore: a thrift:// or postgresql:// URL, or a SQLite file.";
constexpr const char* kTransportHint =
    "Skep reaches Hive's metastore only by plain Thrift, without Kerberos, passwords, TLS or HTTP.";
constexpr const char* kGrantsHint =
    "Skep has no grants: the permissions of files decide who can read a table.";
constexpr const char* kEncryptionHint =
    "Skep would write the values in the clear. Write them with an engine that can encrypt them, "
    "or have the file system or the store encrypt whole files.";

constexpr auto kEncryptionRefusals = std::to_array<Refusal>({
    {"has_encrypted_data", "false", kEncryptionHint},
    {"orc.encrypt", "", kEncryptionHint},
    {"orc.mask", "", kEncryptionHint},
    {"parquet.crypto.factory.class", "", kEncryptionHint},
    {"parquet.encryption.column.keys", "", kEncryptionHint},
    {"parquet.encryption.footer.key", "", kEncryptionHint},
    {"parquet.encryption.uniform.key", "", kEncryptionHint},
});

// The metastore's settings can be written with or without "hive." before them.
constexpr auto kSettingRefusals = std::to_array<Refusal>({
    {"hive.default.serde", "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe",
     "Give each table its ROW FORMAT SERDE instead."},
    {"hive.imetastoreclient.factory.class", "", kCatalogHint},
    {"hive.security.authorization.createtable.", "", kGrantsHint},
    {"hive.security.authorization.enabled", "false", kGrantsHint},
    {"javax.jdo.option.connectionurl", "", kCatalogHint},
    {"metastore.catalog.default", "hive", "Skep uses only the catalog called hive."},
    {"metastore.client.auth.mode", "nosasl", kTransportHint},
    {"metastore.client.factory.class", "", kCatalogHint},
    {"metastore.client.transport.mode", "binary", kTransportHint},
    {"metastore.glue.catalogid", "", kCatalogHint},
    {"metastore.sasl.enabled", "false", kTransportHint},
    {"metastore.service.discovery.mode", "", kCatalogHint},
    {"metastore.uri.resolver", "", kCatalogHint},
    {"metastore.use.ssl", "false", kTransportHint},
});

// Null if there is nothing to refuse.
const char* HintAgainst(std::span<const Refusal> refusals, const std::string& key,
                        std::string_view value) {
  std::string name = ToLower(key);
  if (name.starts_with("hive.metastore.")) {
    name.erase(0, name.find('.') + 1);
  }
  const auto found = std::ranges::find_if(refusals, [&](const Refusal& refusal) {
    return refusal.key.ends_with('.') ? name.starts_with(refusal.key) : name == refusal.key;
  });
  const bool is_harmless =
      found == refusals.end() || value.empty() || EqualsIgnoreCase(value, found->harmless);
  return is_harmless ? nullptr : found->hint;
}

const char* HintAgainstSetting(const std::string& key, std::string_view value) {
  const bool is_local = value.starts_with("file:") || value == "local";
  if ((key == "fs.defaultFS" || key == "fs.default.name") && !is_local) {
    return "A path without a scheme is always a local one. Write each location as a whole URL.";
  }
  if (key == "fs.trash.interval" && ParseDouble(value).value_or(1) != 0) {
    return "Skep has no trash: what it deletes is gone. Leave the setting out if that will do.";
  }
  const char* hint = HintAgainst(kSettingRefusals, key, value);
  return hint != nullptr ? hint : HintAgainst(kEncryptionRefusals, key, value);
}

}  // namespace

// The value is never repeated, since it may hold a password.
void RefuseUnobeyedSetting(const std::string& key, const std::string& value) {
  const std::string_view text = Trim(value);
  if (const char* hint = text.empty() ? nullptr : HintAgainstSetting(key, text)) {
    throw Error(ErrorCode::kUnsupported, "Skep cannot obey " + key, hint);
  }
}

void RefuseEncryptedWrite(std::string_view table, const Properties& properties) {
  for (const auto& [key, value] : properties) {
    if (const char* hint = HintAgainst(kEncryptionRefusals, key, Trim(value))) {
      throw Error(
          ErrorCode::kUnsupported,
          fmt::format("cannot write {}, since Skep cannot obey its property '{}'", table, key),
          hint);
    }
  }
}

}  // namespace skep
