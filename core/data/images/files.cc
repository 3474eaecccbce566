#include "core/data/images/files.h"

#include <algorithm>
#include <atomic>
#include <future>

#include "core/base/data_roots.h"
#include "core/base/error.h"
#include "core/base/memory.h"
#include "core/data/images/image.h"
#include "core/data/read/readers.h"
#include "core/spec/files.h"

namespace reprise {

namespace fs = std::filesystem;

fs::path ImageFolder(const fs::path& source) {
  return fs::is_directory(source) ? source : source.parent_path();
}

std::vector<std::string> ListImages(const fs::path& source) {
  RequireAllowed(source);
  if (!fs::is_directory(source)) return {source.filename()};
  std::vector<std::string> names;
  // Links are followed, since data sets are often put together from them.
  constexpr int kMaxDepth = 16;
  for (fs::recursive_directory_iterator entry(source,
                                              fs::directory_options::follow_directory_symlink);
       entry != end(entry); ++entry) {
    if (entry.depth() > kMaxDepth) {
      throw Invalid("{}: folders nest at most {} deep", entry->path().string(), kMaxDepth);
    }
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
      continue;
    }
    if (entry->is_symlink()) RequireAllowed(entry->path());
    if (NamesAnImage(entry->path()) && !entry->is_directory()) {
      names.push_back(entry->path().lexically_relative(source));
    }
  }
  std::ranges::sort(names);
  return names;
}

Column LoadImages(const Column& names, const v1::ImageInput& spec, const std::string& source,
                  int64_t first_row, int64_t rows_to_come) {
  const fs::path folder = ImageFolder(source);
  const int64_t channels = spec.grey() ? 1 : 3;
  const auto path = [&](int64_t row) -> std::string {
    if (names.is_list() || names.codes[row] == kMissing) {
      throw Invalid("{}, row {}: it must name one image", source, first_row + row + 1);
    }
    return folder / names.dictionary.words()[names.codes[row]];
  };
  const Image first = DecodeImage(path(0), channels);
  Column images{.rows = names.rows,
                .shape = {spec.has_height() ? spec.height() : first.height,
                          spec.has_width() ? spec.width() : first.width, channels}};
  const int64_t size = images.width();
  CheckFitsInMemory(
      static_cast<double>(size) * static_cast<double>(names.rows + rows_to_come),
      fmt::format("{}, at {} × {} pixels an image,", source, images.shape[0], images.shape[1]));
  images.pixels.resize(size * names.rows);

  std::atomic<int64_t> next = 0;
  const auto work = [&] {
    for (int64_t row = 0; (row = next++) < names.rows;) {
      Image image = DecodeImage(path(row), channels);
      if (!spec.has_height() && (image.height != first.height || image.width != first.width)) {
        throw Invalid(
            "{} is {} × {}, but {} is {} × {}; give the `image` input a `height` and a "
            "`width` to stretch them to",
            path(row), image.height, image.width, path(0), first.height, first.width);
      }
      std::ranges::copy(Resized(std::move(image), images.shape[0], images.shape[1]).pixels,
                        &images.pixels[row * size]);
    }
  };
  std::vector<std::future<void>> helpers(ReadingThreads());
  for (auto& helper : helpers) helper = std::async(std::launch::async, work);
  for (auto& helper : helpers) helper.get();
  return images;
}

}  // namespace reprise
