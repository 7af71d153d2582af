// The URL of a PostgreSQL metastore. Does no I/O.
#pragma once

#include <string>
#include <string_view>

namespace skep {

bool IsPostgresUrl(std::string_view text);

struct PostgresUrl {
  std::string for_libpq;  // Without Skep's own parameter. It may hold a password.
  std::string schema;
  std::string shown;  // Without the password and the parameters.
};

// Its errors quote nothing of the URL.
PostgresUrl ParsePostgresUrl(std::string_view url);

}  // namespace skep
