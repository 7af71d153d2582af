#include <unistd.h>

#include <array>
#include <mutex>
#include <utility>
#include <vector>

#include <gssapi/gssapi_ext.h>
#include <gssapi/gssapi_krb5.h>

#include "net/module/library.h"

namespace skep {
namespace {

using Cause = GssFailure::Cause;

template <class Handle, auto kRelease>
class GssHandle {
 public:
  GssHandle() = default;
  GssHandle(GssHandle&& other) noexcept : handle(std::exchange(other.handle, {})) {}
  GssHandle& operator=(GssHandle&&) = delete;
  ~GssHandle() {
    OM_uint32 ignored = 0;
    kRelease(&ignored, &handle);
  }

  Handle handle{};
};

OM_uint32 DeleteContext(OM_uint32* minor, gss_ctx_id_t* context) {
  return gss_delete_sec_context(minor, context, GSS_C_NO_BUFFER);
}

using Name = GssHandle<gss_name_t, gss_release_name>;
using Credential = GssHandle<gss_cred_id_t, gss_release_cred>;
using Output = GssHandle<gss_buffer_desc, gss_release_buffer>;

std::string TextOf(const Output& output) {
  return {static_cast<const char*>(output.handle.value), output.handle.length};
}

gss_buffer_desc BufferOf(std::string_view bytes) {
  return {bytes.size(), const_cast<char*>(bytes.data())};
}

void Require(OM_uint32 major, OM_uint32 minor) {
  if (GSS_ERROR(major) == 0) {
    return;
  }
  Output text;
  OM_uint32 ignored = 0;
  OM_uint32 more = 0;
  gss_display_status(&ignored, minor != 0 ? minor : major,
                     minor != 0 ? GSS_C_MECH_CODE : GSS_C_GSS_CODE, GSS_C_NO_OID, &more,
                     &text.handle);
  const auto is = [&](krb5_error_code code) { return minor == static_cast<OM_uint32>(code); };
  Cause cause = Cause::kOther;
  if (GSS_ROUTINE_ERROR(major) == GSS_S_CREDENTIALS_EXPIRED || is(KRB5KRB_AP_ERR_TKT_EXPIRED)) {
    cause = Cause::kExpired;
  } else if (GSS_ROUTINE_ERROR(major) == GSS_S_NO_CRED || is(KRB5_FCC_NOFILE) ||
             is(KRB5_CC_NOTFOUND)) {
    cause = Cause::kNoTicket;
  } else if (is(KRB5KDC_ERR_S_PRINCIPAL_UNKNOWN)) {
    cause = Cause::kUnknownService;
  }
  throw GssFailure(cause, TextOf(text));
}

// As krb5.conf says: by DNS, or as it is.
std::string FullHostName(const std::string& host) {
  const Krb5Context context = MakeKrb5Context();
  char* expanded = nullptr;
  if (krb5_expand_hostname(context.get(), host.c_str(), &expanded) != 0) {
    return host;
  }
  std::string name = expanded;
  krb5_free_string(context.get(), expanded);
  return name;
}

std::string OwnHostName() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

Name Import(std::string_view given, gss_OID kind) {
  Name name;
  OM_uint32 minor = 0;
  gss_buffer_desc text = BufferOf(given);
  const OM_uint32 major = gss_import_name(&minor, &text, kind, &name.handle);
  Require(major, minor);
  return name;
}

Name NameOf(std::string principal, const std::string& host) {
  constexpr std::string_view kHost = "/_HOST";
  if (const std::size_t at = principal.find(kHost); at != std::string::npos) {
    principal.replace(at + 1, kHost.size() - 1, FullHostName(host));
  }
  return principal.empty() ? Name() : Import(principal, GSS_KRB5_NT_PRINCIPAL_NAME);
}

std::string Display(const Name& name) {
  Output text;
  OM_uint32 minor = 0;
  const OM_uint32 major = gss_display_name(&minor, name.handle, &text.handle, nullptr);
  Require(major, minor);
  return TextOf(text);
}

std::string FirstPart(const std::string& principal) {
  return principal.substr(0, principal.find_first_of("/@"));
}

// By krb5.conf's auth_to_local, or else as Hadoop does by default. Someone of another realm keeps
// the whole principal, so as not to pass for a namesake.
std::string UserOf(const Name& name, std::string_view own_principal) {
  Output local;
  if (OM_uint32 minor = 0; gss_localname(&minor, name.handle, gss_mech_krb5, &local.handle) == 0) {
    return TextOf(local);
  }
  const std::string principal = Display(name);
  const auto realm = [](std::string_view text) { return text.substr(text.rfind('@') + 1); };
  const bool is_ours =
      realm(principal) == realm(own_principal) && principal.find('\\') == std::string::npos;
  return is_ours ? FirstPart(principal) : principal;
}

Credential Acquire(const Name& name, gss_cred_usage_t usage,
                   std::vector<gss_key_value_element_desc> places) {
  const gss_key_value_set_desc store{static_cast<OM_uint32>(places.size()), places.data()};
  gss_OID_set_desc only_kerberos{1, gss_mech_krb5};
  Credential credential;
  OM_uint32 minor = 0;
  OM_uint32 seconds = 0;
  const OM_uint32 major = gss_acquire_cred_from(
      &minor, name.handle, GSS_C_INDEFINITE, usage == GSS_C_ACCEPT ? nullptr : &only_kerberos,
      usage, places.empty() ? nullptr : &store, &credential.handle, nullptr, &seconds);
  Require(major, minor);
  if (usage == GSS_C_INITIATE && seconds == 0) {
    throw GssFailure(Cause::kExpired, "Ticket expired");
  }
  return credential;
}

class Context final : public GssContext {
 public:
  // With no service, it is the acceptor, which may have a principal of its own.
  Context(Credential credential, Name service, std::string own = {})
      : credential_(std::move(credential)), service_(std::move(service)), own_(std::move(own)) {}

  std::string Step(std::string_view token) override {
    constexpr OM_uint32 kFlags =
        GSS_C_MUTUAL_FLAG | GSS_C_SEQUENCE_FLAG | GSS_C_INTEG_FLAG | GSS_C_CONF_FLAG;
    gss_buffer_desc in = BufferOf(token);
    Output out;
    OM_uint32 minor = 0;
    const OM_uint32 major =
        service_.handle != nullptr
            ? gss_init_sec_context(&minor, credential_.handle, &context_.handle, service_.handle,
                                   gss_mech_krb5, kFlags, 0, nullptr, &in, nullptr, &out.handle,
                                   nullptr, nullptr)
            : gss_accept_sec_context(&minor, &context_.handle, credential_.handle, &in, nullptr,
                                     nullptr, nullptr, &out.handle, nullptr, nullptr, nullptr);
    Require(major, minor);
    is_established_ = major == GSS_S_COMPLETE;
    return TextOf(out);
  }

  bool is_established() const override { return is_established_; }

  std::string ClientUser() const override {
    Name client;
    Name server;
    OM_uint32 minor = 0;
    OM_uint32 flags = 0;
    const OM_uint32 major =
        gss_inquire_context(&minor, context_.handle, &client.handle, &server.handle, nullptr,
                            nullptr, &flags, nullptr, nullptr);
    Require(major, minor);
    if ((flags & GSS_C_ANON_FLAG) != 0 || Display(client).starts_with("WELLKNOWN/")) {
      throw GssFailure(Cause::kOther, "the ticket is an anonymous one");
    }
    const std::string asked = Display(server);
    if (!own_.empty() && FirstPart(asked) != FirstPart(own_) && FirstPart(asked) != "HTTP") {
      throw GssFailure(Cause::kOther, "it is for the principal " + asked);
    }
    return UserOf(client, asked);
  }

  std::string Wrap(std::string_view message, bool encrypt) override {
    gss_buffer_desc in = BufferOf(message);
    Output out;
    OM_uint32 minor = 0;
    const OM_uint32 major = gss_wrap(&minor, context_.handle, encrypt ? 1 : 0, GSS_C_QOP_DEFAULT,
                                     &in, nullptr, &out.handle);
    Require(major, minor);
    return TextOf(out);
  }

  std::string Unwrap(std::string_view token, bool must_be_encrypted) override {
    gss_buffer_desc in = BufferOf(token);
    Output out;
    OM_uint32 minor = 0;
    int was_encrypted = 0;
    const OM_uint32 major =
        gss_unwrap(&minor, context_.handle, &in, &out.handle, &was_encrypted, nullptr);
    Require(major, minor);
    if (major != GSS_S_COMPLETE || (must_be_encrypted && was_encrypted == 0)) {
      throw GssFailure(Cause::kOther, "a message is repeated, out of order or not encrypted");
    }
    return TextOf(out);
  }

 private:
  const Credential credential_;
  const Name service_;
  const std::string own_;
  GssHandle<gss_ctx_id_t, DeleteContext> context_;
  bool is_established_ = false;
};

class MitGssapi final : public Gssapi {
 public:
  std::unique_ptr<GssContext> Initiate(const KerberosLogin& login, const std::string& service,
                                       const std::string& host) override {
    return std::make_unique<Context>(LogIn(login), NameOf(service, host));
  }

  std::unique_ptr<GssContext> Accept(const KerberosLogin& login) override {
    const gss_key_value_element_desc keytab{"keytab", login.keytab.c_str()};
    // Clients may know this host by any of its names.
    if (const std::size_t host = login.principal.find("/_HOST"); host != std::string::npos) {
      Acquire(Import(login.principal.substr(0, host), GSS_C_NT_HOSTBASED_SERVICE), GSS_C_ACCEPT,
              {keytab});
    } else if (!login.principal.empty()) {
      Acquire(NameOf(login.principal, ""), GSS_C_ACCEPT, {keytab});
    }
    return std::make_unique<Context>(Acquire(Name(), GSS_C_ACCEPT, {keytab}), Name(),
                                     login.principal);
  }

  std::string OwnUser(const KerberosLogin& login) override {
    Name name;
    OM_uint32 minor = 0;
    const OM_uint32 major =
        gss_inquire_cred(&minor, LogIn(login).handle, &name.handle, nullptr, nullptr, nullptr);
    Require(major, minor);
    return UserOf(name, Display(name));
  }

 private:
  // The library gets a keytab's ticket again when it is half spent. Those lie in memory, and leave
  // the user's own cache alone.
  Credential LogIn(const KerberosLogin& login) {
    const Name name = NameOf(login.principal, OwnHostName());
    const std::scoped_lock lock(mutex_);
    if (login.keytab.empty()) {
      KeepTicketRenewed();
      return Acquire(name, GSS_C_INITIATE, {});
    }
    const std::string cache = "MEMORY:skep " + login.principal + " " + login.keytab;
    return Acquire(name, GSS_C_INITIATE,
                   {{"client_keytab", login.keytab.c_str()}, {"ccache", cache.c_str()}});
  }

  std::mutex mutex_;
};

}  // namespace
}  // namespace skep

skep::Gssapi* SkepGssapi() {
  static auto* const gssapi = new skep::MitGssapi();
  return gssapi;
}
