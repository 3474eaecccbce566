#pragma once

#include "core/base/data_roots.h"
#include "reprise/v1/run.pb.h"

namespace reprise {

// Passes on what confines the calling thread, if anything does, to work that is done elsewhere.
template <class Holder>
void InheritRoots(Holder& holder) {
  const DataRoots* const roots = CurrentRoots();
  if (roots == nullptr) return;
  v1::DataRoots& message = *holder.mutable_data_roots();
  message.mutable_folders()->Assign(roots->folders.begin(), roots->folders.end());
  message.set_closed(roots->closed);
}

inline DataRoots RootsOf(const v1::DataRoots& message) {
  return {.folders = {message.folders().begin(), message.folders().end()},
          .closed = message.closed()};
}

}  // namespace reprise
