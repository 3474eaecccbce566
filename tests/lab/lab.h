#pragma once

#include <grpcpp/channel.h>
#include <grpcpp/support/status.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tests/support/sandbox.h"

namespace reprise {

// A sandbox whose server also listens on TCP. Its own commands still use the socket.
class Lab : public Sandbox {
 protected:
  // Starts the server, and takes the address and token from what it prints.
  void Serve(std::vector<std::string> options);

  // The CLI, as on another machine.
  Finished Remote(std::vector<std::string> arguments) const;
  Finished RemoteWith(const std::string& address, const std::string& token,
                      std::vector<std::string> arguments) const;

  // Calls any method over TCP with an empty request. All such calls share one connection.
  grpc::StatusCode CallOverTcp(const std::string& method, const std::string& secret) const;

  // What tests/lab/run has set up: an address off loopback, and Slurm's folder.
  static std::optional<std::string> OwnAddress();
  static std::optional<std::string> ClusterFolder();
  // Why one of those is missing.
  static std::string Lack();

  // Runs a shell script as `nobody`, with these as $0, $1 and so on.
  static Finished AsAnotherUser(const std::string& script, std::vector<std::string> arguments = {});

  // A variable of a process.
  static std::string VariableOf(pid_t process, const std::string& name);

  std::string address_;
  std::string token_;

 private:
  std::shared_ptr<grpc::Channel> channel_;
};

}  // namespace reprise
