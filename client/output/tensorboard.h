#pragma once

#include <cstdint>
#include <filesystem>
#include <ostream>

#include "reprise/v1/run.pb.h"

namespace reprise {

// Where a run's events go under a log folder. TensorBoard names a run by its folder. It is the same
// at each export, so that a later one replaces the earlier.
std::filesystem::path EventFileName(const v1::Run& run);

// Writes TensorBoard's format: TFRecords of `tensorflow.Event`, with values as 32-bit floats.
class EventWriter {
 public:
  EventWriter(std::ostream& out, int64_t start_time_ms);

  void Add(const v1::Series& series);

 private:
  std::ostream& out_;
};

}  // namespace reprise
