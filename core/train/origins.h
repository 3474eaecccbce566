#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "core/model/exported/archive.h"
#include "core/model/model.h"
#include "core/snapshot/contents.h"
#include "core/train/trainer.h"

namespace reprise {

// The trained weights that a run takes over at step 0: those of an exported model's file, then a
// fork's parent, then `model.transfer`.
class Origins {
 public:
  // The job must outlive this.
  explicit Origins(const Job& job);

  // The vocabularies, scaling and classes that belong to those weights.
  v1::Preprocessing Preprocessing() const;
  void LoadInto(Model& model, const Notes& notes) const;

 private:
  const v1::DataSpec& data_;
  const v1::ModelSpec& spec_;
  std::optional<exported::Archive> archive_;
  std::optional<SnapshotContents> parent_;
  std::deque<std::string> files_;
  std::vector<SnapshotContents> transfers_;
};

}  // namespace reprise
