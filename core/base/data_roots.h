#pragma once

// Work for a remote client may read only some folders. Whatever opens or lists a user's file calls
// RequireAllowed, so the rule holds however the path was arrived at.

#include <filesystem>
#include <string>
#include <vector>

namespace reprise {

struct DataRoots {
  // Absolute. A folder that is named through a link is also listed under its real path.
  std::vector<std::string> folders;
  // The real path of a folder that stays closed even inside those.
  std::string closed;
};

// Confines the calling thread while this lives, unless the roots are null. They must outlive it.
class ThreadConfinement {
 public:
  explicit ThreadConfinement(const DataRoots* roots);
  ThreadConfinement(const ThreadConfinement&) = delete;
  ThreadConfinement& operator=(const ThreadConfinement&) = delete;
  ~ThreadConfinement();

 private:
  const DataRoots* before_;
};

// Confines every thread for good. Call it before any other thread reads a file.
void ConfineProcess(DataRoots roots);

// What confines the calling thread, or null.
const DataRoots* CurrentRoots();

// Throws kPermissionDenied where the thread is confined and the path leaves its folders at any
// point. The error is the same whether or not anything is there.
void RequireAllowed(const std::filesystem::path& path);

}  // namespace reprise
