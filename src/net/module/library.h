// What the module's parts need of MIT's libkrb5.
#pragma once

#include <memory>
#include <type_traits>

#include <krb5.h>

#include "net/gssapi.h"

namespace skep {

using Krb5Context = std::unique_ptr<std::remove_pointer_t<krb5_context>, void (*)(krb5_context)>;

inline Krb5Context MakeKrb5Context() {
  krb5_context context = nullptr;
  if (krb5_init_context(&context) != 0) {
    throw GssFailure(GssFailure::Cause::kOther, "krb5.conf cannot be read");
  }
  return {context, krb5_free_context};
}

// Starts a thread, once, that does as `kinit -R` whenever the default cache's ticket grows old.
void KeepTicketRenewed();

}  // namespace skep
