#include "net/sasl.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include <fmt/format.h>

#include "base/strings.h"
#include "net/kerberos.h"
#include "settings/setting_values.h"
#include "skep/error.h"

namespace skep {
namespace {

enum class SaslStatus : char { kStart = kSaslFirstByte, kOk, kBad, kError, kComplete };

// Hive's name and Hadoop's, for each bit.
constexpr std::array<std::array<std::string_view, 2>, 3> kProtectionNames = {
    {{"auth", "authentication"}, {"auth-int", "integrity"}, {"auth-conf", "privacy"}}};
constexpr std::size_t kLargestWrapped = 0xFFFFFF;
constexpr std::size_t kWrapOverhead = 128;

struct SaslStep {
  SaslStatus status;
  std::string payload;
};

std::size_t ReadFrameSize(Socket& socket, std::size_t most_bytes) {
  std::string bytes;
  socket.Read(bytes, 4);
  CheckMessageSize(DecodeUint32(bytes), most_bytes);
  return DecodeUint32(bytes);
}

SaslStep ReadStep(Socket& socket) {
  constexpr std::size_t kMostStepBytes = 128 << 10;  // Active Directory's tickets are large.
  std::string first;
  socket.Read(first, 1);
  SaslStep step{static_cast<SaslStatus>(first.front())};
  if (step.status < SaslStatus::kStart || step.status > SaslStatus::kComplete) {
    ThrowMalformed("it is not part of a SASL handshake");
  }
  socket.Read(step.payload, ReadFrameSize(socket, kMostStepBytes));
  return step;
}

std::string EncodeStep(SaslStatus status, std::string_view payload) {
  std::string bytes(1, static_cast<char>(status));
  AppendUint32(bytes, payload.size());
  return bytes.append(payload);
}

[[noreturn]] void RefuseSasl(Socket& socket, const std::string& reason) {
  socket.Write(EncodeStep(SaslStatus::kBad, reason));
  throw Error(ErrorCode::kInvalid, reason);
}

// The other end's answer, unless that is a refusal, which `refused` introduces.
std::string Exchange(Socket& socket, const std::string& steps, const std::string& refused,
                     const char* hint = "") {
  socket.Write(steps);
  SaslStep answer = ReadStep(socket);
  if (answer.status != SaslStatus::kOk && answer.status != SaslStatus::kComplete) {
    throw Error(ErrorCode::kInvalid, refused + ": " + answer.payload, hint);
  }
  return std::move(answer.payload);
}

std::string NamesOf(Protections protections) {
  std::vector<std::string> names;
  for (std::size_t bit = 0; bit < kProtectionNames.size(); ++bit) {
    if ((protections >> bit & 1) != 0) {
      names.push_back(fmt::format("{} ({})", kProtectionNames[bit][0], kProtectionNames[bit][1]));
    }
  }
  return Join(names, ", ");
}

// The last two steps of RFC 4752: levels of protection, and the largest frame that its sender
// takes.
struct Terms {
  Protections protections;
  std::size_t largest_frame = kLargestWrapped;
};

std::string EncodeTerms(GssContext& context, Protections protections) {
  std::string bytes;
  AppendUint32(bytes, protections << 24 | (protections == kAuthentication ? 0 : kLargestWrapped));
  return context.Wrap(bytes, /*encrypt=*/false);
}

Terms DecodeTerms(GssContext& context, std::string_view token) {
  const std::string bytes = context.Unwrap(token, /*must_be_encrypted=*/false);
  if (bytes.size() < 4) {
    ThrowMalformed("it names no level of protection");
  }
  return {DecodeUint32(bytes) >> 24, DecodeUint32(bytes) & kLargestWrapped};
}

std::string AcceptPassword(Socket& socket, const SaslRules& rules) {
  // Java marks this step as complete, and Python as one of more.
  const SaslStep answer = ReadStep(socket);
  const std::vector<std::string> parts = Split(answer.payload, '\0');
  if ((answer.status != SaslStatus::kOk && answer.status != SaslStatus::kComplete) ||
      parts.size() != 3) {
    RefuseSasl(socket, "the SASL message does not hold a user and a password");
  }
  if (!rules.admit || !rules.admit({parts[1], parts[2]})) {
    RefuseSasl(socket, rules.admit ? kLoginRefusal : kKerberosDemand);
  }
  socket.Write(EncodeStep(SaslStatus::kComplete, ""));
  return parts[1];
}

SaslStream AcceptTicket(Socket& socket, const SaslRules& rules, std::string& user) try {
  const auto ask = [&](const std::string& token) {
    return Exchange(socket, EncodeStep(SaslStatus::kOk, token), "the client gave up its login");
  };
  std::unique_ptr<GssContext> context = AcceptKerberos(rules.kerberos.value());
  for (std::string token = ReadStep(socket).payload; !context->is_established();) {
    if (const std::string reply = context->Step(token); !reply.empty()) {
      token = ask(reply);
    } else if (!context->is_established()) {
      ThrowMalformed("it holds no Kerberos ticket");
    }
  }
  const Terms chosen = DecodeTerms(*context, ask(EncodeTerms(*context, rules.protections)));
  if (!std::has_single_bit(chosen.protections) || (chosen.protections & rules.protections) == 0) {
    throw Error(ErrorCode::kInvalid, "this server's protection is " + NamesOf(rules.protections));
  }
  // Not the name that may follow the terms, which is only a claim.
  user = context->ClientUser();
  socket.Write(EncodeStep(SaslStatus::kComplete, ""));
  return {socket, std::move(context), chosen.protections, chosen.largest_frame};
} catch (const Error& error) {
  RefuseSasl(socket, error.what());
}

}  // namespace

Protections ParseProtections(std::string_view list) {
  Protections protections = 0;
  for (const std::string& name : ParseSettingList(ToLower(list))) {
    const auto* found = std::ranges::find_if(
        kProtectionNames, [&](const auto& names) { return std::ranges::count(names, name) > 0; });
    if (found == kProtectionNames.end()) {
      throw Error(ErrorCode::kInvalid,
                  "there is no level of protection called " + QuoteString(name),
                  "They are " + NamesOf(kAnyProtection) + ".");
    }
    protections |= 1U << (found - kProtectionNames.begin());
  }
  return protections == 0 ? kAnyProtection : protections;
}

SaslStream::SaslStream(Socket& socket, std::unique_ptr<GssContext> context, Protections chosen,
                       std::size_t largest_frame)
    : socket_(socket),
      context_(chosen == kAuthentication ? nullptr : std::move(context)),
      encrypts_(chosen == kPrivacy),
      largest_piece_((largest_frame > 2 * kWrapOverhead ? largest_frame : 1 << 16) -
                     kWrapOverhead) {}

void SaslStream::Read(std::string& out, std::size_t count, std::size_t most_bytes) {
  while (count > 0) {
    if (left_ == 0) {
      left_ = ReadFrameSize(socket_, most_bytes);
      if (context_) {
        std::string wrapped;
        socket_.Read(wrapped, std::exchange(left_, 0));
        unwrapped_ = context_->Unwrap(wrapped, encrypts_);
        left_ = unwrapped_.size();
      }
    }
    if (left_ == 0) {
      ThrowMalformed("it has an empty frame");
    }
    const std::size_t piece = std::min(count, left_);
    if (context_) {
      out.append(unwrapped_, unwrapped_.size() - left_, piece);
    } else {
      socket_.Read(out, piece);
    }
    count -= piece;
    left_ -= piece;
  }
}

void SaslStream::Write(std::string_view message) {
  std::string frames;
  const auto add = [&](std::string_view content) {
    AppendUint32(frames, content.size());
    frames += content;
  };
  if (!context_) {
    add(message);
  }
  for (std::size_t start = 0; context_ && start < message.size(); start += largest_piece_) {
    add(context_->Wrap(message.substr(start, largest_piece_), encrypts_));
  }
  socket_.Write(frames);
}

SaslStream OfferPassword(Socket& socket, const Credentials& credentials) {
  const std::string answer = '\0' + credentials.user + '\0' + credentials.password;
  socket.Write(EncodeStep(SaslStatus::kStart, "PLAIN") + EncodeStep(SaslStatus::kComplete, answer));
  const SaslStep verdict = ReadStep(socket);
  if (verdict.status != SaslStatus::kComplete) {
    const bool wants_other =
        verdict.payload.starts_with("Unsupported mechanism") || verdict.payload == kKerberosDemand;
    throw Error(ErrorCode::kInvalid, "the server refused the login: " + verdict.payload,
                wants_other ? "For Kerberos, add ;principal=hive/_HOST@REALM to the URL." : "");
  }
  return SaslStream(socket);
}

SaslStream OfferKerberos(Socket& socket, const KerberosLogin& login, const std::string& service,
                         const std::string& host, Protections acceptable) {
  const auto ask = [&](const std::string& steps) {
    return Exchange(socket, steps,
                    fmt::format("{} refused the Kerberos ticket for the principal {}", host,
                                ShownPrincipal(service, host)),
                    "Check that this is the server's principal, and that the clocks agree.");
  };
  std::unique_ptr<GssContext> context = InitiateKerberos(login, service, host);
  std::string token = ask(EncodeStep(SaslStatus::kStart, "GSSAPI") +
                          EncodeStep(SaslStatus::kOk, context->Step("")));
  while (!context->is_established()) {
    token = ask(EncodeStep(SaslStatus::kOk, context->Step(token)));
  }
  const Terms offered = DecodeTerms(*context, token);
  const Protections chosen = std::bit_floor(offered.protections & acceptable);
  if (chosen == 0) {
    throw Error(ErrorCode::kInvalid,
                fmt::format("{} offers the protection {}, and {} was asked for", host,
                            NamesOf(offered.protections), NamesOf(acceptable)),
                "Change hadoop.rpc.protection for a metastore, or saslQop in a server's URL.");
  }
  ask(EncodeStep(SaslStatus::kComplete, EncodeTerms(*context, chosen)));
  return {socket, std::move(context), chosen, offered.largest_frame};
}

SaslStream AcceptSasl(Socket& socket, const SaslRules& rules, std::string& user) {
  const std::string mechanism = ReadStep(socket).payload;
  if (mechanism == "PLAIN") {
    user = AcceptPassword(socket, rules);
    return SaslStream(socket);
  }
  if (mechanism != "GSSAPI" || !rules.kerberos) {
    RefuseSasl(socket, mechanism == "GSSAPI" ? kKerberosRefusal
                                             : "Skep's only SASL mechanisms are PLAIN and GSSAPI");
  }
  return AcceptTicket(socket, rules, user);
}

void TurnAwaySasl(Socket& socket, const std::string& reason) {
  ReadStep(socket);
  ReadStep(socket);
  RefuseSasl(socket, reason);
}

}  // namespace skep
