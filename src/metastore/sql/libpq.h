// PostgreSQL's client library. It is loaded on first use, since it brings TLS, Kerberos and LDAP
// with it, which would slow every start.
#pragma once

#include <libpq-fe.h>

namespace skep {

class Libpq {
 public:
  // Throws kMetastore if the library cannot be loaded. It is never unloaded.
  static const Libpq& Get();

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name that is declared.
#define SKEP_LIBPQ_FUNCTION(name) \
  const decltype(&::name) name = reinterpret_cast<decltype(&::name)>(Find(#name))
  // NOLINTEND(bugprone-macro-parentheses)

  SKEP_LIBPQ_FUNCTION(PQclear);
  SKEP_LIBPQ_FUNCTION(PQcmdTuples);
  SKEP_LIBPQ_FUNCTION(PQconnectdbParams);
  SKEP_LIBPQ_FUNCTION(PQconninfoFree);
  SKEP_LIBPQ_FUNCTION(PQconninfoParse);
  SKEP_LIBPQ_FUNCTION(PQenterPipelineMode);
  SKEP_LIBPQ_FUNCTION(PQerrorMessage);
  SKEP_LIBPQ_FUNCTION(PQexec);
  SKEP_LIBPQ_FUNCTION(PQexecPrepared);
  SKEP_LIBPQ_FUNCTION(PQexitPipelineMode);
  SKEP_LIBPQ_FUNCTION(PQfinish);
  SKEP_LIBPQ_FUNCTION(PQftype);
  SKEP_LIBPQ_FUNCTION(PQgetResult);
  SKEP_LIBPQ_FUNCTION(PQgetisnull);
  SKEP_LIBPQ_FUNCTION(PQgetlength);
  SKEP_LIBPQ_FUNCTION(PQgetvalue);
  SKEP_LIBPQ_FUNCTION(PQnfields);
  SKEP_LIBPQ_FUNCTION(PQntuples);
  SKEP_LIBPQ_FUNCTION(PQpipelineSync);
  SKEP_LIBPQ_FUNCTION(PQprepare);
  SKEP_LIBPQ_FUNCTION(PQresultErrorField);
  SKEP_LIBPQ_FUNCTION(PQresultStatus);
  SKEP_LIBPQ_FUNCTION(PQsendQueryPrepared);
  SKEP_LIBPQ_FUNCTION(PQsetNoticeProcessor);
  SKEP_LIBPQ_FUNCTION(PQsocket);
  SKEP_LIBPQ_FUNCTION(PQstatus);

#undef SKEP_LIBPQ_FUNCTION

 private:
  Libpq() = default;
  static void* Find(const char* name);
};

}  // namespace skep
