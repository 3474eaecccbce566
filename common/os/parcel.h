#pragma once

#include <optional>
#include <string>

#include "common/os/descriptor.h"

namespace reprise {

// One message on a Unix packet socket: a short text, and an open file.
struct Parcel {
  std::string text;
  Descriptor file;
};

// Returns whether it was sent.
bool SendParcel(int socket, std::string text, const Descriptor& file);
// Nothing once the other end has closed.
std::optional<Parcel> ReceiveParcel(int socket);

}  // namespace reprise
