#pragma once

#include "core/model/model.h"
#include "core/snapshot/contents.h"
#include "core/train/tensor_io.h"

namespace reprise {

// A snapshot's model, for data that has been prepared as the snapshot says.
inline Model TrainedModel(const v1::ModelSpec& spec, const SnapshotContents& snapshot,
                          const v1::Preprocessing& preprocessing, at::Device device) {
  Model model(spec, preprocessing, device, {});
  const std::vector<std::string> absent = LoadWeights(model, snapshot.model);
  if (!absent.empty()) throw Error(Code::kDataLoss, "the snapshot lacks {}", absent[0]);
  return model;
}

}  // namespace reprise
