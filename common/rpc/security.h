#pragma once

#include <grpcpp/security/credentials.h>

#include <memory>
#include <string>
#include <string_view>

// A token is SECRET, or for a server with a certificate of its own SECRET.FINGERPRINT. So the one
// string both admits its holder and tells which server to trust.

namespace reprise {

inline std::string_view SecretOf(std::string_view token) {
  return token.substr(0, token.find('.'));
}

// Takes as long wherever the two differ.
bool IsSameSecret(std::string_view given, std::string_view known);

// The SHA-256 of the first certificate in some PEM text, in hexadecimal. Empty if there is none.
std::string FingerprintOf(std::string_view pem);

// Whether HOST:PORT is `localhost`, `127.0.0.1` or `[::1]`, the only hosts spoken to without TLS.
bool IsLoopback(std::string_view address);

// TLS to the certificate that the token names. Where it names none: clear text on a Unix socket or
// on loopback, and elsewhere TLS to a certificate that the system trusts.
std::shared_ptr<grpc::ChannelCredentials> CredentialsFor(std::string_view address,
                                                         std::string_view token);

}  // namespace reprise
