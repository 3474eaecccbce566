#include "server/rpc/edge.h"

#include <absl/strings/strip.h>
#include <spdlog/spdlog.h>

#include <cstring>
#include <memory>

#include "common/rpc/protocol.h"
#include "common/rpc/security.h"
#include "common/text/printable.h"

namespace reprise {
namespace {

DataRoots remote_roots;

std::string Metadata(const grpc::ServerContext& context, const char* key) {
  const auto found = context.client_metadata().find(key);
  if (found == context.client_metadata().end()) return "";
  return {found->second.data(), found->second.size()};
}

bool HasUnknownFields(const google::protobuf::Message& request) {
  const std::unique_ptr<google::protobuf::Message> known(request.New());
  known->CopyFrom(request);
  known->DiscardUnknownFields();
  return known->ByteSizeLong() != request.ByteSizeLong();
}

grpc::Status StatusOf(Code code, const std::exception& error) {
  // gRPC drops a status whose text, once escaped, is over its limit for metadata.
  constexpr size_t kLongestStatus = 2000;
  return {static_cast<grpc::StatusCode>(code),
          Shortened(PrintableLines(error.what()), kLongestStatus)};
}

}  // namespace

void SetRemoteRoots(DataRoots roots) { remote_roots = std::move(roots); }

grpc::Status Serve(grpc::ServerContext& context, const google::protobuf::Message& request,
                   absl::FunctionRef<void()> handler) {
  grpc::Status status;
  try {
    if (strverscmp(Metadata(context, kVersionKey).c_str(), Version()) > 0 ||
        HasUnknownFields(request)) {
      throw Error(Code::kUnimplemented, "this server ({}) does not understand the request",
                  Version());
    }
    const ThreadConfinement confinement(context.peer().starts_with("unix:") ? nullptr
                                                                            : &remote_roots);
    handler();
  } catch (const Error& error) {
    status = StatusOf(error.code(), error);
  } catch (const std::exception& error) {
    status = StatusOf(Code::kInternal, error);
  }
  const bool our_fault =
      status.error_code() == grpc::INTERNAL || status.error_code() == grpc::DATA_LOSS;
  spdlog::log(our_fault ? spdlog::level::err : spdlog::level::debug, "{}: {}",
              request.GetTypeName(), status.ok() ? "ok" : status.error_message());
  return status;
}

std::string TokenOf(const grpc::ServerContext& context) {
  return std::string(SecretOf(absl::StripPrefix(Metadata(context, kAuthorizationKey), kBearer)));
}

}  // namespace reprise
