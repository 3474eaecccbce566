#include "client/gateway/access.h"

#include <fcntl.h>
#include <sys/file.h>

#include <fstream>

namespace reprise {

AccessFile::AccessFile(const Home& home)
    : path_(home.private_file("gateway")),
      file_(open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600)) {
  if (!file_) throw SystemError("open " + path_.string());
}

bool AccessFile::Claim() const { return flock(file_.get(), LOCK_EX | LOCK_NB) == 0; }

void AccessFile::Release() const { flock(file_.get(), LOCK_UN); }

Access AccessFile::Load() const {
  Access kept;
  const size_t length = kept.token.size();
  const bool whole = std::ifstream(path_) >> kept.port >> kept.token >> kept.page_pass &&
                     kept.token.size() == length && kept.page_pass.size() == length;
  return whole ? kept : Access();
}

void AccessFile::Save(const Access& access) const {
  // Always of one length, so that it replaces the last in one write.
  const std::string line = fmt::format("{:5} {} {}\n", access.port, access.token, access.page_pass);
  if (pwrite(file_.get(), line.data(), line.size(), 0) != std::ssize(line) ||
      fsync(file_.get()) != 0)
    throw SystemError("write " + path_.string());
}

}  // namespace reprise
