#include "core/base/data_roots.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <optional>

#include "core/base/error.h"

namespace reprise {
namespace {

std::optional<DataRoots> process_roots;
thread_local const DataRoots* thread_roots = nullptr;

bool Holds(std::string_view folder, std::string_view path) {
  return path.starts_with(folder) &&
         (path.size() == folder.size() || folder == "/" || path[folder.size()] == '/');
}

// Follows the path a part at a time, as the kernel will. Resolving it whole would let
// `/secret/../root/file` tell whether `/secret` exists.
bool StaysWithin(const DataRoots& roots, const std::filesystem::path& path) {
  if (!path.is_absolute() || path.native().find('\0') != std::string::npos) return false;
  std::filesystem::path at = "/";
  const auto inside = [&](const std::string& folder) { return Holds(folder, at.native()); };
  const auto on_the_way = [&](const std::string& folder) { return Holds(at.native(), folder); };
  for (const std::filesystem::path& part : path.relative_path()) {
    if (part.empty() || part == ".") continue;
    at = part == ".." ? at.parent_path() : at / part;
    if (std::error_code error; is_symlink(at, error)) {
      at = canonical(at, error);
      if (error) return false;
    }
    if (!roots.closed.empty() && inside(roots.closed)) return false;
    if (std::ranges::none_of(roots.folders, inside) &&
        std::ranges::none_of(roots.folders, on_the_way)) {
      return false;
    }
  }
  return std::ranges::any_of(roots.folders, inside);
}

}  // namespace

ThreadConfinement::ThreadConfinement(const DataRoots* roots)
    : before_(std::exchange(thread_roots, roots)) {}

ThreadConfinement::~ThreadConfinement() { thread_roots = before_; }

void ConfineProcess(DataRoots roots) { process_roots = std::move(roots); }

const DataRoots* CurrentRoots() { return process_roots ? &*process_roots : thread_roots; }

void RequireAllowed(const std::filesystem::path& path) {
  const DataRoots* const roots = CurrentRoots();
  if (roots == nullptr || StaysWithin(*roots, path)) return;
  if (roots->folders.empty()) {
    throw Error(Code::kPermissionDenied,
                "{} is outside the server's data folders, of which it has none; start the server "
                "with --data-root FOLDER",
                path.c_str());
  }
  throw Error(Code::kPermissionDenied,
              "{} is outside the server's data folders; a remote client names files on the "
              "server's machine, under {}",
              path.c_str(), fmt::join(roots->folders, " or "));
}

}  // namespace reprise
