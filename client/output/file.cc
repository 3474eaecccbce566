#include "client/output/file.h"

#include <absl/cleanup/cleanup.h>

#include <cstdio>
#include <filesystem>
#include <fstream>

#include "common/os/descriptor.h"
#include "common/os/token.h"

namespace reprise {

void ReplaceFile(const std::string& name, absl::FunctionRef<void(std::ostream&)> write) {
  namespace fs = std::filesystem;
  // A device or a pipe cannot be replaced.
  const bool direct = fs::exists(name) && !fs::is_regular_file(name);
  const std::string file = direct ? name : fs::weakly_canonical(name).string();
  // Not named after the file, whose name may be as long as any can be.
  const std::string draft =
      direct
          ? file
          : fs::path(file).replace_filename(fmt::format("reprise-{:.8}.part", NewToken())).string();
  const absl::Cleanup remove_draft = [&] {
    if (!direct) std::remove(draft.c_str());
  };
  std::ofstream out(draft, std::ios::binary);
  if (out) write(out);
  out.close();
  if (!out || (!direct && std::rename(draft.c_str(), file.c_str()) != 0))
    throw SystemError("write " + name);
}

}  // namespace reprise
