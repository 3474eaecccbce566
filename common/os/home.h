#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>

#include "common/os/descriptor.h"

namespace reprise {

// The folder that holds one store, and the socket and lock of the server that owns it.
class Home {
 public:
  // REPRISE_HOME, or else `reprise` in the XDG data folder.
  static std::filesystem::path DefaultFolder();

  // Creates what is missing, for this user alone.
  explicit Home(const std::filesystem::path& folder = DefaultFolder());

  const std::filesystem::path& folder() const { return folder_; }
  std::filesystem::path database() const { return folder_ / "reprise.db"; }
  std::filesystem::path log() const { return folder_ / "server.log"; }
  static constexpr const char* kSettings = "server.toml";
  std::filesystem::path settings() const { return folder_ / kSettings; }
  // What a detached server's libraries print, as when it crashes.
  std::filesystem::path stray_output() const { return folder_ / "server.out"; }
  // In a folder that no other user can enter, whatever the home's own mode.
  std::filesystem::path private_file(const char* name) const { return folder_ / "run" / name; }
  std::filesystem::path socket() const { return private_file("server.sock"); }
  // The shell line by which a client reaches the server over TCP, if it listens there.
  std::filesystem::path connection() const { return private_file("connect.sh"); }

  // The socket's gRPC address, for this process while this object lives. It is short and plain
  // however long or odd the folder's path is.
  std::string Address() const;
  bool ServerListens() const;

  // The process that holds the server's lock. The process itself must not ask: closing any
  // descriptor of the file would release its lock.
  std::optional<pid_t> ServerProcess() const;
  // Takes that lock, for as long as the result lives. Throws kAlreadyExists where it is taken.
  Descriptor LockForServer() const;

 private:
  std::string ShortSocketPath() const;
  Descriptor OpenLock() const;

  std::filesystem::path folder_;
  Descriptor private_folder_;
};

}  // namespace reprise
