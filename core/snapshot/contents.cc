#include "core/snapshot/contents.h"

#include <array>
#include <utility>

#include "core/base/error.h"

namespace reprise {
namespace {

using Section = std::pair<std::string_view, std::vector<TensorView> SnapshotContents::*>;
constexpr std::array<Section, 3> kSections{{{"model/", &SnapshotContents::model},
                                            {"optimizer/", &SnapshotContents::optimizer},
                                            {"carried/", &SnapshotContents::carried}}};
constexpr const char* kPreprocessing = "preprocessing";
constexpr const char* kProgress = "progress";

}  // namespace

std::string WriteSnapshot(const SnapshotContents& contents) {
  std::vector<TensorView> tensors;
  for (const auto& [prefix, section] : kSections) {
    for (const TensorView& tensor : contents.*section) {
      tensors.emplace_back(tensor).name.insert(0, prefix);
    }
  }
  const std::string preprocessing = contents.preprocessing.SerializeAsString();
  const std::string progress = contents.progress.SerializeAsString();
  tensors.push_back({kPreprocessing, "U8", {std::ssize(preprocessing)}, preprocessing});
  tensors.push_back({kProgress, "U8", {std::ssize(progress)}, progress});
  return WriteSafetensors(tensors, {{"reprise.snapshot", "1"}});
}

SnapshotContents ParseSnapshot(std::string_view bytes) {
  SnapshotContents contents;
  bool has_preprocessing = false;
  bool has_progress = false;
  const Safetensors file = ParseSafetensors(bytes);
  for (const TensorView& tensor : file.tensors) {
    if (tensor.name == kPreprocessing) {
      has_preprocessing = contents.preprocessing.ParseFromString(tensor.bytes);
    } else if (tensor.name == kProgress) {
      has_progress = contents.progress.ParseFromString(tensor.bytes);
    }
    for (const auto& [prefix, section] : kSections) {
      if (tensor.name.starts_with(prefix)) {
        (contents.*section).emplace_back(tensor).name.erase(0, prefix.size());
      }
    }
  }
  if (!has_preprocessing || !has_progress) {
    throw Error(Code::kDataLoss, "the snapshot's progress is missing or damaged");
  }
  return contents;
}

}  // namespace reprise
