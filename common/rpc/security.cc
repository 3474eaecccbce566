#include "common/rpc/security.h"

#include <absl/strings/escaping.h>
#include <grpcpp/security/tls_credentials_options.h>
#include <openssl/pem.h>

#include <array>

namespace reprise {
namespace {

namespace tls = grpc::experimental;

class PinVerifier : public tls::ExternalCertificateVerifier {
 public:
  explicit PinVerifier(std::string_view fingerprint) : fingerprint_(fingerprint) {}

  bool Verify(tls::TlsCustomVerificationCheckRequest* request,
              std::function<void(grpc::Status)> /*later*/, grpc::Status* now) override {
    const grpc::string_ref pem = request->peer_cert();
    if (FingerprintOf({pem.data(), pem.size()}) != fingerprint_) {
      *now = {grpc::UNAUTHENTICATED, "its certificate is not the one that the token names"};
    }
    return true;
  }

  void Cancel(tls::TlsCustomVerificationCheckRequest* /*request*/) override {}

 private:
  std::string fingerprint_;
};

}  // namespace

bool IsSameSecret(std::string_view given, std::string_view known) {
  return given.size() == known.size() &&
         CRYPTO_memcmp(given.data(), known.data(), known.size()) == 0;
}

std::string FingerprintOf(std::string_view pem) {
  const std::unique_ptr<BIO, decltype(&BIO_free)> text(
      BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())), BIO_free);
  const std::unique_ptr<X509, decltype(&X509_free)> certificate(
      PEM_read_bio_X509(text.get(), nullptr, nullptr, nullptr), X509_free);
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  if (!certificate || X509_digest(certificate.get(), EVP_sha256(), digest.data(), nullptr) != 1) {
    return "";
  }
  return absl::BytesToHexString(std::string(digest.begin(), digest.end()));
}

bool IsLoopback(std::string_view address) {
  const std::string_view host = address.substr(0, address.rfind(':'));
  return host == "localhost" || host == "127.0.0.1" || host == "[::1]";
}

std::shared_ptr<grpc::ChannelCredentials> CredentialsFor(std::string_view address,
                                                         std::string_view token) {
  if (address.starts_with("unix:")) return grpc::InsecureChannelCredentials();
  const size_t dot = token.find('.');
  if (dot == std::string_view::npos || dot + 1 == token.size()) {
    // These refuse a connection that turns out not to be on loopback.
    return IsLoopback(address) ? tls::LocalCredentials(LOCAL_TCP) : grpc::SslCredentials({});
  }
  // The fingerprint stands in for both the chain of trust and the host's name.
  tls::TlsChannelCredentialsOptions options;
  options.set_verify_server_certs(false);
  options.set_check_call_host(false);
  options.set_certificate_verifier(
      tls::ExternalCertificateVerifier::Create<PinVerifier>(token.substr(dot + 1)));
  return tls::TlsCredentials(options);
}

}  // namespace reprise
