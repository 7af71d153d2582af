#include "metastore/sql/postgres_url.h"

#include <vector>

#include "base/strings.h"
#include "skep/error.h"

namespace skep {
namespace {

constexpr std::string_view kDefaultSchema = "skep";
constexpr std::string_view kSchemaParameter = "schema=";

bool IsPlainSchemaName(std::string_view name) {
  constexpr std::size_t kLongest = 63;
  return !name.empty() && name.size() <= kLongest &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string_view::npos;
}

}  // namespace

bool IsPostgresUrl(std::string_view text) {
  return text.starts_with("postgresql://") || text.starts_with("postgres://");
}

PostgresUrl ParsePostgresUrl(std::string_view url) {
  const std::size_t authority = url.find("//") + 2;
  const std::size_t at = url.find('@');
  const bool has_user = at != std::string_view::npos;
  // libpq would take a part of the password for a host or a database, and name it in its errors.
  if (has_user && (at != url.rfind('@') || url.find_first_of("/?", authority) < at)) {
    throw Error(ErrorCode::kMetastore, "the metastore's URL has a stray '@', '/' or '?'",
                "In a user name, password or parameter, write them as %40, %2F and %3F.");
  }
  const std::string_view base = url.substr(0, url.find('?'));
  PostgresUrl parsed{std::string(base), std::string(kDefaultSchema), std::string(base)};
  if (const std::size_t colon = url.find(':', authority); has_user && colon < at) {
    parsed.shown.erase(colon, at - colon);
  }
  if (base.size() == url.size()) {
    return parsed;
  }
  std::vector<std::string> others;
  for (std::string& parameter : Split(url.substr(base.size() + 1), '&')) {
    if (parameter.starts_with(kSchemaParameter)) {
      parsed.schema = parameter.substr(kSchemaParameter.size());
    } else {
      others.push_back(std::move(parameter));
    }
  }
  if (!IsPlainSchemaName(parsed.schema)) {
    throw Error(ErrorCode::kMetastore, "the schema in the metastore's URL is not a valid name",
                "Use up to 63 lower-case letters, digits and underscores.");
  }
  if (!others.empty()) {
    parsed.for_libpq += "?" + Join(others, "&");
  }
  if (parsed.schema != kDefaultSchema) {
    parsed.shown += "?" + std::string(kSchemaParameter) + parsed.schema;
  }
  return parsed;
}

}  // namespace skep
