#include "server/daemon/identity.h"

#include <absl/strings/ascii.h>
#include <fcntl.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <algorithm>
#include <memory>

#include "common/os/token.h"
#include "common/rpc/security.h"
#include "core/base/file.h"

namespace reprise {
namespace {

constexpr uintmax_t kLargestPem = 1 << 20;

void CheckOpenSsl(bool succeeded) {
  if (succeeded) return;
  throw Error(Code::kInternal, "cannot make a certificate: {}",
              ERR_error_string(ERR_get_error(), nullptr));
}

template <class T, class Free>
std::unique_ptr<T, Free> Owned(T* object, Free free) {
  CheckOpenSsl(object != nullptr);
  return {object, free};
}

template <class Write>
std::string PemOf(Write write) {
  const auto text = Owned(BIO_new(BIO_s_mem()), BIO_free);
  CheckOpenSsl(write(text.get()) == 1);
  char* bytes = nullptr;
  const size_t size = BIO_get_mem_data(text.get(), &bytes);
  return {bytes, size};
}

// Clients know it by its fingerprint, so it names no host and never expires.
Certificate SelfSigned() {
  const auto key = Owned(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"), EVP_PKEY_free);
  const auto owner = Owned(X509_new(), X509_free);
  X509* const x509 = owner.get();
  X509_NAME* const name = X509_get_subject_name(x509);
  const auto alternative =
      Owned(X509V3_EXT_conf_nid(nullptr, nullptr, NID_subject_alt_name, "DNS:reprise"),
            X509_EXTENSION_free);
  CheckOpenSsl(
      X509_set_version(x509, X509_VERSION_3) == 1 &&
      ASN1_INTEGER_set(X509_get_serialNumber(x509), 1) == 1 &&
      ASN1_TIME_set_string_X509(X509_getm_notBefore(x509), "20000101000000Z") == 1 &&
      ASN1_TIME_set_string_X509(X509_getm_notAfter(x509), "99991231235959Z") == 1 &&
      X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC,
                                 reinterpret_cast<const unsigned char*>("reprise"), -1, -1,
                                 0) == 1 &&
      X509_set_issuer_name(x509, name) == 1 && X509_add_ext(x509, alternative.get(), -1) == 1 &&
      X509_set_pubkey(x509, key.get()) == 1 && X509_sign(x509, key.get(), EVP_sha256()) > 0);
  return {.pem = PemOf([&](BIO* text) { return PEM_write_bio_X509(text, x509); }),
          .key_pem = PemOf([&](BIO* text) {
            return PEM_write_bio_PrivateKey(text, key.get(), nullptr, nullptr, 0, nullptr, nullptr);
          })};
}

}  // namespace

void WritePrivateFile(const std::filesystem::path& file, std::string_view text) {
  const std::string draft = file.string() + ".part";
  const Descriptor out(open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
  if (!out || write(out.get(), text.data(), text.size()) != std::ssize(text) ||
      fsync(out.get()) != 0) {
    throw SystemError("write " + file.string());
  }
  std::filesystem::rename(draft, file);
}

std::string ClientSecret(const Home& home) {
  const std::filesystem::path file = home.private_file("token");
  if (!exists(file)) WritePrivateFile(file, NewToken() + "\n");
  std::string secret = ReadWholeFile(file, 1000);
  absl::StripAsciiWhitespace(&secret);
  constexpr size_t kShortest = 20;
  if (secret.size() < kShortest || !std::ranges::all_of(secret, absl::ascii_isalnum)) {
    throw Invalid("{} must hold {} or more letters and digits; delete it to have a new token made",
                  file.string(), kShortest);
  }
  return secret;
}

Certificate ServerCertificate(const Home& home) {
  const std::filesystem::path file = home.private_file("tls.crt");
  const std::filesystem::path key_file = home.private_file("tls.key");
  if (!exists(file)) {
    const Certificate made = SelfSigned();
    WritePrivateFile(key_file, made.key_pem);
    WritePrivateFile(file, made.pem);
  }
  Certificate certificate{.pem = ReadWholeFile(file, kLargestPem),
                          .key_pem = ReadWholeFile(key_file, kLargestPem)};
  certificate.fingerprint = FingerprintOf(certificate.pem);
  if (certificate.fingerprint.empty()) {
    throw Invalid("{} holds no PEM certificate; delete it to have a new one made", file.string());
  }
  return certificate;
}

}  // namespace reprise
