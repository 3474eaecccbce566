#pragma once

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstddef>

#include "common/os/process.h"

namespace reprise {

struct TerminalSize {
  size_t columns = 80;
  size_t rows = 24;
};

// The defaults, for what is not a terminal.
inline TerminalSize SizeOf(int descriptor) {
  winsize size{};
  if (ioctl(descriptor, TIOCGWINSZ, &size) != 0 || size.ws_col == 0) return {};
  return {size.ws_col, size.ws_row};
}

// Whether colour and redrawing are welcome.
inline bool TakesEscapes(int descriptor) {
  return isatty(descriptor) != 0 && !Variable("NO_COLOR") && Variable("TERM") != "dumb";
}

}  // namespace reprise
