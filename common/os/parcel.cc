#include "common/os/parcel.h"

#include <sys/socket.h>

#include <array>
#include <cstring>

namespace reprise {
namespace {

struct Envelope {
  explicit Envelope(std::string& text) : body{text.data(), text.size()} {}

  iovec body;
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr message{.msg_iov = &body,
                 .msg_iovlen = 1,
                 .msg_control = control.data(),
                 .msg_controllen = control.size()};
};

}  // namespace

bool SendParcel(int socket, std::string text, const Descriptor& file) {
  Envelope envelope(text);
  auto* const header = reinterpret_cast<cmsghdr*>(envelope.control.data());
  header->cmsg_len = CMSG_LEN(sizeof(int));
  header->cmsg_level = SOL_SOCKET;
  header->cmsg_type = SCM_RIGHTS;
  const int descriptor = file.get();
  std::memcpy(CMSG_DATA(header), &descriptor, sizeof(descriptor));
  return TEMP_FAILURE_RETRY(sendmsg(socket, &envelope.message, MSG_NOSIGNAL)) >= 0;
}

std::optional<Parcel> ReceiveParcel(int socket) {
  std::string text(4096, '\0');
  Envelope envelope(text);
  const ssize_t size = TEMP_FAILURE_RETRY(recvmsg(socket, &envelope.message, 0));
  const cmsghdr* const header = size > 0 ? CMSG_FIRSTHDR(&envelope.message) : nullptr;
  if (header == nullptr) return std::nullopt;
  int descriptor = -1;
  std::memcpy(&descriptor, CMSG_DATA(header), sizeof(descriptor));
  return Parcel{text.substr(0, size), Descriptor(descriptor)};
}

}  // namespace reprise
