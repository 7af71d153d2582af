#include "metastore/sql/libpq.h"

#include <dlfcn.h>

#include <fmt/format.h>

#include "skep/error.h"

namespace skep {

const Libpq& Libpq::Get() {
  static const Libpq kLibrary;
  return kLibrary;
}

void* Libpq::Find(const char* name) {
  void* library = dlopen("libpq.so.5", RTLD_LAZY | RTLD_LOCAL);
  void* function = library != nullptr ? dlsym(library, name) : nullptr;
  if (function == nullptr) {
    throw Error(ErrorCode::kMetastore,
                fmt::format("cannot load PostgreSQL's client library: {}", dlerror()),
                "Install libpq 14 or later.");
  }
  return function;
}

}  // namespace skep
