#include "tests/lab/lab.h"

#include <grpcpp/impl/proto_utils.h>
#include <grpcpp/impl/rpc_method.h>
#include <grpcpp/support/sync_stream.h>

#include <regex>

#include "common/os/process.h"
#include "common/rpc/calls.h"
#include "common/rpc/protocol.h"

namespace reprise {

void Lab::Serve(std::vector<std::string> options) {
  options.insert(options.begin(), {"server", "start"});
  const std::string printed = Ok(std::move(options));
  std::smatch parts;
  if (!std::regex_match(printed, parts,
                        std::regex("export REPRISE_SERVER='(.+)' REPRISE_TOKEN=(.+)\n"))) {
    throw Error(Code::kInternal, "the server printed {}", printed);
  }
  address_ = parts[1];
  token_ = parts[2];
  channel_ = Dial(address_, token_);
}

Finished Lab::Remote(std::vector<std::string> arguments) const {
  return RemoteWith(address_, token_, std::move(arguments));
}

Finished Lab::RemoteWith(const std::string& address, const std::string& token,
                         std::vector<std::string> arguments) const {
  arguments.insert(arguments.begin(), Built("reprise"));
  return Program(arguments, {"REPRISE_SERVER=" + address, "REPRISE_TOKEN=" + token,
                             "REPRISE_HOME=" + (folder_.path() / "unused").string()})
      .Wait();
}

grpc::StatusCode Lab::CallOverTcp(const std::string& method, const std::string& secret) const {
  using Empty = v1::GetServerRequest;
  grpc::ClientContext context;
  context.set_deadline(std::chrono::system_clock::now() + std::chrono::seconds(30));
  if (!secret.empty()) context.AddMetadata(kAuthorizationKey, kBearer + secret);
  // On the wire every kind of method is a stream each way.
  const std::unique_ptr<grpc::ClientReaderWriter<Empty, Empty>> stream(
      grpc::internal::ClientReaderWriterFactory<Empty, Empty>::Create(
          channel_.get(), {method.c_str(), grpc::internal::RpcMethod::BIDI_STREAMING}, &context));
  stream->WriteLast(Empty(), {});
  for (Empty reply; stream->Read(&reply);) {
  }
  return stream->Finish().error_code();
}

std::optional<std::string> Lab::OwnAddress() { return Variable("LAB_ADDRESS"); }

std::optional<std::string> Lab::ClusterFolder() { return Variable("LAB_CLUSTER"); }

std::string Lab::Lack() { return Variable("LAB_LACKS").value_or("run it through tests/lab/run"); }

Finished Lab::AsAnotherUser(const std::string& script, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {"setpriv", "--reuid=65534", "--regid=65534",
                                       "--clear-groups", "/bin/sh", "-c", script});
  return Program(arguments, {"PATH=/usr/bin:/bin", "LC_ALL=C"}).Wait();
}

std::string Lab::VariableOf(pid_t process, const std::string& name) {
  std::ifstream variables(fmt::format("/proc/{}/environ", process));
  for (std::string entry; std::getline(variables, entry, '\0');) {
    if (entry.starts_with(name + "=")) return entry.substr(name.size() + 1);
  }
  throw Error(Code::kNotFound, "process {} has no {}", process, name);
}

}  // namespace reprise
