#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace reprise {

// A new folder that goes, with all it holds, when this does.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::filesystem::path& path() const { return path_; }
  // Returns the file's path.
  std::string Write(const std::string& name, std::string_view bytes) const;

 private:
  std::filesystem::path path_;
};

std::string FileBytes(const std::filesystem::path& file);

}  // namespace reprise
