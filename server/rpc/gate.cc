#include "server/rpc/gate.h"

#include <absl/strings/strip.h>

#include "common/rpc/protocol.h"
#include "common/rpc/security.h"

namespace reprise {
namespace {

class Gate : public grpc::AuthMetadataProcessor {
 public:
  Gate(std::string secret, std::function<bool(std::string_view)> is_worker)
      : secret_(std::move(secret)), is_worker_(std::move(is_worker)) {}

  grpc::Status Process(const InputMetadata& metadata, grpc::AuthContext* /*connection*/,
                       OutputMetadata* /*consumed*/, OutputMetadata* /*response*/) override {
    const auto value = [&](const char* key) {
      const auto found = metadata.find(key);
      return found == metadata.end() ? std::string_view()
                                     : std::string_view(found->second.data(), found->second.size());
    };
    const std::string_view method = value(":path");
    const std::string_view given = SecretOf(absl::StripPrefix(value(kAuthorizationKey), kBearer));
    if (method.starts_with("/grpc.health.v1.Health/")) return grpc::Status::OK;
    if (method.starts_with("/reprise.worker.")) {
      if (is_worker_(given)) return grpc::Status::OK;
      return {grpc::UNAUTHENTICATED, "the token belongs to no attempt that is running"};
    }
    if (IsSameSecret(given, secret_)) return grpc::Status::OK;
    return {grpc::UNAUTHENTICATED,
            std::string(given.empty() ? "this server needs a token" : "the token is wrong") +
                "; set REPRISE_TOKEN as the server printed it when it started"};
  }

 private:
  const std::string secret_;
  const std::function<bool(std::string_view)> is_worker_;
};

}  // namespace

std::shared_ptr<grpc::AuthMetadataProcessor> MakeGate(
    std::string secret, std::function<bool(std::string_view)> is_worker) {
  return std::make_shared<Gate>(std::move(secret), std::move(is_worker));
}

}  // namespace reprise
