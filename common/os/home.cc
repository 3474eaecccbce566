#include "common/os/home.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include "common/os/process.h"

namespace reprise {

std::filesystem::path Home::DefaultFolder() {
  namespace fs = std::filesystem;
  if (const auto home = Variable("REPRISE_HOME")) return *home;
  if (const auto data = Variable("XDG_DATA_HOME")) return fs::path(*data) / "reprise";
  if (const auto user = Variable("HOME")) return fs::path(*user) / ".local/share/reprise";
  throw Invalid("neither HOME nor REPRISE_HOME is set; set REPRISE_HOME to a folder for the store");
}

Home::Home(const std::filesystem::path& folder) : folder_(std::filesystem::absolute(folder)) {
  if (!folder_.has_filename()) folder_ = folder_.parent_path();
  std::error_code reported_below;
  std::filesystem::create_directories(folder_.parent_path(), reported_below);
  const std::filesystem::path inner = socket().parent_path();
  for (const auto& path : {folder_, inner}) {
    if (mkdir(path.c_str(), S_IRWXU) != 0 && errno != EEXIST) {
      throw SystemError("create " + path.string());
    }
  }
  private_folder_ = Descriptor(open(inner.c_str(), O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  // Only its owner can set the mode, so this also refuses another user's folder.
  if (!private_folder_ || fchmod(private_folder_.get(), S_IRWXU) != 0) {
    throw SystemError("use " + inner.string());
  }
}

std::string Home::ShortSocketPath() const {
  return fmt::format("/proc/self/fd/{}/{}", private_folder_.get(), socket().filename().string());
}

std::string Home::Address() const { return "unix:" + ShortSocketPath(); }

bool Home::ServerListens() const {
  const Descriptor probe(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_un address{.sun_family = AF_UNIX};
  ShortSocketPath().copy(address.sun_path, sizeof(address.sun_path) - 1);
  return connect(probe.get(), reinterpret_cast<sockaddr*>(&address), sizeof(address)) == 0;
}

Descriptor Home::OpenLock() const {
  Descriptor file(openat(private_folder_.get(), "server.lock", O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (!file) throw SystemError("open the server's lock in " + folder_.string());
  return file;
}

std::optional<pid_t> Home::ServerProcess() const {
  struct flock lock{.l_type = F_WRLCK, .l_whence = SEEK_SET};
  if (fcntl(OpenLock().get(), F_GETLK, &lock) != 0) throw SystemError("test the server's lock");
  if (lock.l_type == F_UNLCK) return std::nullopt;
  return lock.l_pid;
}

Descriptor Home::LockForServer() const {
  Descriptor file = OpenLock();
  struct flock lock{.l_type = F_WRLCK, .l_whence = SEEK_SET};
  if (fcntl(file.get(), F_SETLK, &lock) == 0) return file;
  if (errno != EAGAIN && errno != EACCES) throw SystemError("lock " + folder_.string());
  throw Error(Code::kAlreadyExists, "a server already runs on {}; `reprise server stop` ends it",
              folder_.string());
}

}  // namespace reprise
