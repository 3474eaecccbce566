#include "tests/support/scratch_folder.h"

#include <fstream>
#include <limits>

#include "common/os/token.h"
#include "core/base/file.h"

namespace reprise {

ScratchFolder::ScratchFolder()
    : path_(std::filesystem::temp_directory_path() / fmt::format("reprise-{:.12}", NewToken())) {
  std::filesystem::create_directory(path_);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string ScratchFolder::Write(const std::string& name, std::string_view bytes) const {
  std::filesystem::create_directories((path_ / name).parent_path());
  std::ofstream(path_ / name, std::ios::binary) << bytes;
  return path_ / name;
}

std::string FileBytes(const std::filesystem::path& file) {
  return ReadWholeFile(file, std::numeric_limits<uintmax_t>::max());
}

}  // namespace reprise
