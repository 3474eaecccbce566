#pragma once

#include <string>

#include "core/optim/optimizer.h"
#include "core/snapshot/contents.h"

namespace reprise {

// Everything that changes as a run trains, and so everything that a snapshot holds.
struct TrainingState {
  // The weights are still to be loaded or initialised.
  TrainingState(const v1::JobSpec& spec, const v1::Preprocessing& preprocessing, at::Device device,
                const Notes& notes);

  std::string Capture(const v1::Preprocessing& preprocessing) const;
  // With `inherited`, the snapshot is another run's, and what it lacks starts afresh.
  void Restore(const SnapshotContents& contents, bool inherited);

  bool WeightsAreFinite() const;

  Model model;
  Optimizer optimizer;
  CarriedState carried;
  v1::Progress progress;
};

}  // namespace reprise
