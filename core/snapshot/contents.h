#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/snapshot/safetensors.h"
#include "reprise/v1/snapshot.pb.h"

namespace reprise {

// What a snapshot holds. docs/trainer.md has the format.
struct SnapshotContents {
  std::vector<TensorView> model;      // Weights and buffers.
  std::vector<TensorView> optimizer;  // Named PARAMETER/SLOT.
  std::vector<TensorView> carried;    // Recurrent state between windows of running text.
  v1::Preprocessing preprocessing;
  v1::Progress progress;
};

std::string WriteSnapshot(const SnapshotContents& contents);

// `bytes` must outlive the result. Throws kDataLoss.
SnapshotContents ParseSnapshot(std::string_view bytes);

}  // namespace reprise
